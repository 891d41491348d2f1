import pytest
from back_wgsl.wgsl_runner import EitherRunner


@pytest.fixture(scope="session")
def runner(runner):
    """Also runs WGSL, in wgpu."""
    return EitherRunner(runner)
