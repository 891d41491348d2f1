import pytest
import reference  # noqa: F401  (sets SHADER_REFS for spvrun)
from spvrun import Runner


@pytest.fixture(scope="session")
def runner():
    """Runs SPIR-V on the software Vulkan driver."""
    with Runner(timeout=60) as started:
        yield started
