import runpy
from pathlib import Path

import numpy as np
import pytest
from back_wgsl.wgsl_readers import use_software_driver
from PIL import Image

EXAMPLE = Path(__file__).parents[2] / "examples/shadertoy"


def render(shader, folder, *flags):
    use_software_driver()
    runpy.run_path(str(EXAMPLE / "render.py"))["main"]([str(shader), "-o", str(folder / "out.png"), *flags])
    return np.asarray(Image.open(folder / "out.png")).astype(int)


def test_the_lagoon_has_a_red_sphere_between_sky_and_water(tmp_path):
    picture = render(EXAMPLE / "lagoon.glsl", tmp_path, "--size", "96", "54")
    sphere, water, horizon = picture[25, 48], picture[52, 90], picture[24, 2]
    assert sphere[0] > 1.3 * sphere[1] and horizon.sum() > 1.4 * water.sum()


def test_uniforms_arrive_and_rows_count_from_the_bottom(tmp_path):
    shader = tmp_path / "ramp.glsl"
    shader.write_text("void mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, iTime, 1); }")
    picture = render(shader, tmp_path, "--size", "4", "2", "--time", "0.2")
    assert np.abs(picture[[0, 1], [0, 3]] - [[32, 191, 51], [223, 64, 51]]).max() <= 1


def test_an_error_points_into_the_users_file(tmp_path):
    shader = tmp_path / "bad.glsl"
    shader.write_text("void mainImage(out vec4 c, vec2 p) {\n  c = missing;\n}")
    with pytest.raises(SystemExit, match=r"bad\.glsl:2:7: error"):
        render(shader, tmp_path)
