"""A few random programs through every route. `python -m generators.routes` runs many."""

import pytest

from generators.programs import generate
from generators.routes import ROUTES, faults, reduce


@pytest.mark.parametrize("seed", range(3))
def test_every_route_agrees_with_glslang(runner, seed):
    assert faults(runner, generate(seed), ROUTES) == {}


def test_a_seed_always_gives_the_same_program():
    assert generate(7) == generate(7) != generate(8)


def test_reduction_keeps_the_fault_and_little_else():
    source = next(text for text in map(generate, range(20)) if "switch" in text)
    reduced = reduce(source, lambda text: "switch" in text)
    assert reduced.count("switch") == 1 and reduced.count("{") == reduced.count("}")
    assert len(reduced) < len(source) / 3
