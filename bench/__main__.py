"""Prints, for each route and shader, our CPU time and peak memory beside the peer's, as Markdown tables."""

import argparse
import re
import statistics
import sys

from bench import inputs, measure
from bench.routes import ROUTES, Route
from shadewright.cli.main import version


def main() -> int:
    names = [route.name for route in ROUTES]
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("routes", nargs="*", metavar="ROUTE", help=f"{', '.join(names)} (default: all)")
    parser.add_argument("--only", default="", metavar="REGEX", help="shaders whose name matches")
    parser.add_argument("--offline", action="store_true", help="use only the shaders in examples/")
    parser.add_argument("--seconds", type=float, default=1.0, help="to spend on each row")
    parser.add_argument("--no-memory", action="store_true", help="measure time only")
    parser.add_argument("--floor", type=float, default=0, help="fail if a mean ratio is below this part of its goal")
    arguments = parser.parse_args()
    if unknown := set(arguments.routes) - set(names):
        parser.error(f"unknown route: {', '.join(unknown)}")
    offered = inputs.OWN + ([] if arguments.offline else list(inputs.DOWNLOADED))
    shaders = sorted((inputs.load(name) for name in offered if re.search(arguments.only, name)), key=lambda s: s.lines)

    print(version())
    summary, failed = [], False
    for route in ROUTES:
        fitting = [shader for shader in shaders if shader.lang == route.lang]
        if fitting and route.name in (arguments.routes or names):
            ratios = _table(route, fitting, arguments)
            mean = statistics.geometric_mean(ratios) if ratios else 0
            failed |= len(ratios) < len(fitting) or mean < arguments.floor * route.goal
            spread = f"{min(ratios, default=0):.1f}x | {max(ratios, default=0):.1f}x"
            summary.append(f"| {route.title} | {route.peer} | {mean:.1f}x | {spread} | {route.goal}x |")
    print("\n| Work | Peer | Geometric mean | Worst | Best | Goal |\n|---|---|---|---|---|---|", *summary, sep="\n")
    return int(failed)


def _table(route: Route, shaders: list[inputs.Shader], arguments: argparse.Namespace) -> list[float]:
    print(f"\n{route.title}, against {route.peer}\n")
    print(f"| {'Shader':26} | Lines | Ours, ms | Peer, ms | Ratio | Ours, MB | Peer, MB |\n|" + "---|" * 7)
    ratios = []
    for shader in shaders:
        row = f"| {shader.name:26} | {shader.lines:5} |"
        try:
            ours, theirs = measure.seconds(route, shader, arguments.seconds)
            memory = ["", ""] if arguments.no_memory else [f"{size:.1f}" for size in measure.megabytes(route, shader)]
        except Exception as error:
            print(f"{row} failed: {type(error).__name__}: {str(error).partition(chr(10))[0]} |", flush=True)
            continue
        ratios.append(theirs / ours)
        times = f"{ours * 1e3:8.2f} | {theirs * 1e3:8.2f} | {theirs / ours:4.1f}x"
        print(f"{row} {times} | {memory[0]:>8} | {memory[1]:>8} |", flush=True)
    return ratios


sys.exit(main())
