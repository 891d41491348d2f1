"""Prints our CPU time and peak memory beside the peer's, for each route and shader, as Markdown tables."""

import argparse
import re
import sys

from bench import inputs, report
from bench.inputs import Shader
from bench.measure import Figures, Trial
from bench.peers import shaderc_accepts
from bench.report import Row
from bench.routes import ROUTES, Route
from shadewright.cli.main import version


def main() -> int:
    arguments = _arguments()
    shaders = _shaders(arguments)
    print(version())
    results: dict[Route, list[Row]] = {}
    for route in ROUTES:
        # A route with no goal is timed on the generated shaders alone, which keeps the whole run short.
        fitting = [shader for shader in shaders if shader.lang == route.lang and (route.goal or shader.size)]
        if fitting and (route.name in arguments.routes or not arguments.routes):
            results[route] = _rows(route, fitting, arguments)
            report.print_route(route, results[route])
    report.print_summary(results)
    report.print_scaling(results)
    return int(any(_falls_short(route, rows, arguments.floor) for route, rows in results.items()))


def _arguments() -> argparse.Namespace:
    names = [route.name for route in ROUTES]
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("routes", nargs="*", metavar="ROUTE", help=f"{', '.join(names)} (default: all)")
    parser.add_argument("--only", default="", metavar="REGEX", help="shaders whose name matches")
    parser.add_argument("--offline", action="store_true", help="download no shaders")
    parser.add_argument("--seed", type=int, default=1, help="another gives other generated and downloaded shaders")
    parser.add_argument("--max-lines", type=int, default=sys.maxsize, metavar="N", help="leave out longer shaders")
    parser.add_argument("--seconds", type=float, default=0.5, help="to spend on each row (default: 0.5)")
    parser.add_argument("--limit", type=float, default=10, help="seconds after which a run is stopped (default: 10)")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--floor", type=float, default=0, help="fail if a mean ratio is below this part of its goal")
    arguments = parser.parse_args()
    if unknown := set(arguments.routes) - set(names):
        parser.error(f"unknown route: {', '.join(unknown)}")
    return arguments


def _shaders(arguments: argparse.Namespace) -> list[Shader]:
    shaders = [*inputs.generated(arguments.seed), *map(inputs.load, inputs.OWN)]
    if not arguments.offline:
        shaders += map(inputs.load, inputs.DOWNLOADED)
        shaders += inputs.drawn(arguments.seed, lambda shader: shaderc_accepts(shader.text, shader.stage, shader.lang))
    return [each for each in shaders if re.search(arguments.only, each.name) and each.lines <= arguments.max_lines]


def _rows(route: Route, shaders: list[Shader], arguments: argparse.Namespace) -> list[Row]:
    """The generated shaders share one trial, since their times are compared with each other."""
    sides = ["ours", "theirs"] if route.theirs and not arguments.alone else ["ours"]
    rows = []
    for group in [[each for each in shaders if each.size], *([each] for each in shaders if not each.size)]:
        figures: dict[str, list[Figures]] = {side: [] for side in sides}
        with Trial(route, arguments.seconds / len(sides), arguments.limit) as trial:
            for shader in group:
                for side, done in figures.items():
                    is_hopeless = _is_hopeless(done, arguments.limit)
                    done.append(
                        Figures(failure="not run", is_too_slow=True) if is_hopeless else trial.add(shader, side)
                    )
                rows.append(Row(shader, *(done[-1] for done in figures.values())))
    return sorted(rows, key=lambda row: row.shader.lines)


def _is_hopeless(smaller: list[Figures], limit: float) -> bool:
    """Whether ten times the last input would pass the limit, even if time grew no faster than the input."""
    if len(smaller) < 2 or smaller[-1].failure or smaller[-2].failure:
        return bool(smaller) and smaller[-1].is_too_slow
    return smaller[-1].seconds + 10 * (smaller[-1].seconds - smaller[-2].seconds) > limit


def _falls_short(route: Route, rows: list[Row], floor: float) -> bool:
    is_refused = any(row.ours.failure and not row.ours.is_too_slow for row in rows)
    return is_refused or report.mean_ratio(rows) < floor * route.goal


if __name__ == "__main__":
    sys.exit(main())
