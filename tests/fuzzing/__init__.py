"""Feeds damaged inputs to the product's readers. `python -m tests.fuzzing --help` has the options.

A target is a file `target_NAME.py` here that defines:

    seeds(folder) -> list[bytes]    valid inputs: those under `folder`, or with None our own examples and tests
    run(data) -> bool               True if the input was accepted, False if it was refused properly
    mutate(data, rng, seeds) -> bytes

Whatever `run` raises is a find, and so is a crash or a hang. `run` depends on `data` alone, so that a find can be
replayed: `checks.chooser(data)` picks options. `checks` has the judges, `mutators` the mutations, `sources` the seeds.
"""
