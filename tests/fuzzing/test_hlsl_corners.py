"""Unusual HLSL ends in valid SPIR-V or a located error."""

import pytest

from fuzzing import hlsl_mixtures, target_hlsl

CORNERS = list(hlsl_mixtures.corners())


@pytest.mark.parametrize("part", range(8))
def test_corners(part):
    accepted = [
        target_hlsl.run(f"// {target_hlsl.LATEST} {flags}\n{text}".encode()) for flags, text in CORNERS[part::8]
    ]
    assert any(accepted) and not all(accepted)
