"""The benchmark's tables, in Markdown."""

import statistics
from dataclasses import dataclass
from itertools import pairwise

from bench.inputs import SIZES, Shader
from bench.measure import Figures
from bench.routes import Route

MOST_GROWTH = 12  # for ten times the input
MOST_MEGABYTES = 500


@dataclass(frozen=True)
class Row:
    shader: Shader
    ours: Figures
    theirs: Figures | None = None

    @property
    def ratio(self) -> float:
        """0 if a side has no time."""
        if self.ours.failure or not self.theirs or self.theirs.failure:
            return 0
        return self.theirs.seconds / self.ours.seconds


def mean_ratio(rows: list[Row]) -> float:
    ratios = [row.ratio for row in rows if row.ratio]
    return statistics.geometric_mean(ratios) if ratios else 0


def _print_cells(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def _print_head(*cells: str) -> None:
    print()
    _print_cells(*cells)
    print("|" + "---|" * len(cells))


def _time(figures: Figures | None) -> str:
    if figures is None:
        return ""
    if figures.failure:
        return figures.failure if figures.is_too_slow else "refused"
    milliseconds = figures.seconds * 1e3
    return f"{milliseconds:,.{2 if milliseconds < 10 else 1 if milliseconds < 100 else 0}f}"


def _memory(figures: Figures | None) -> str:
    return f"{figures.megabytes:.1f}" if figures and not figures.failure else ""


def _times(ratio: float) -> str:
    return f"{ratio:.{1 if ratio >= 1 else 2}f}x" if ratio else ""


def print_route(route: Route, rows: list[Row]) -> None:
    print(f"\n{route.title}{f', against {route.peer}' if route.peer else ''} ({route.name})")
    _print_head(f"{'Shader':30}", " Lines", "Ours, ms", "Peer, ms", " Ratio", "Ours, MB", "Peer, MB")
    for row in rows:
        _print_row(row)


def _print_row(row: Row) -> None:
    times = [f"{_time(side):>8}" for side in (row.ours, row.theirs)]
    sizes = [f"{_memory(side):>8}" for side in (row.ours, row.theirs)]
    why = [row.ours.failure] if row.ours.failure and not row.ours.is_too_slow else []
    _print_cells(f"{row.shader.name:30}", f"{row.shader.lines:6,}", *times, f"{_times(row.ratio):>6}", *sizes, *why)


def print_summary(results: dict[Route, list[Row]]) -> None:
    print("\nHow many times faster than the peer")
    sizes = [f"{size:,} lines" for size in SIZES]
    _print_head("Work", "Peer", "Geometric mean", "Worst", "Best", *sizes, "Goal")
    for route, rows in results.items():
        if ratios := [row.ratio for row in rows if row.ratio]:
            by_size = {row.shader.size: row.ratio for row in rows}
            figures = [mean_ratio(rows), min(ratios), max(ratios), *(by_size.get(size, 0) for size in SIZES)]
            _print_cells(route.title, route.peer, *map(_times, figures), f"{route.goal}x" if route.goal else "")


def print_scaling(results: dict[Route, list[Row]]) -> None:
    print(
        f"\nOur time on the generated shaders, and the most that time and memory grow for ten times the lines.\n"
        f"A figure is bold if it grows over {MOST_GROWTH} times or is over {MOST_MEGABYTES} MB."
    )
    _print_head("Work", *(f"{size:,} lines, ms" for size in SIZES), "Time grows", "Memory grows", "Most MB")
    for route, rows in results.items():
        by_size = {row.shader.size: row.ours for row in rows if row.shader.size}
        done = [row for row in rows if row.shader.size and not row.ours.failure]
        is_stopped = any(figures.is_too_slow for figures in by_size.values())
        if len(done) > 1:
            time, memory, most = _growth(done, "seconds"), _growth(done, "megabytes"), done[-1].ours.megabytes
            _print_cells(
                f"{route.title} ({route.name})",
                *(_time(by_size.get(size)) for size in SIZES),
                _bold_if(time > MOST_GROWTH or is_stopped, "stopped" if is_stopped else _times(time)),
                _bold_if(memory > MOST_GROWTH, _times(memory)),
                _bold_if(most > MOST_MEGABYTES, f"{most:.0f}"),
            )


def _growth(rows: list[Row], figure: str) -> float:
    """A generated shader is not exactly as long as was asked, so each step is brought to ten times the characters."""
    rates = [(row.shader.size, getattr(row.ours, figure) / len(row.shader.text)) for row in rows]
    return max([10 * new / old for (small, old), (large, new) in pairwise(rates) if large == 10 * small], default=0)


def _bold_if(is_bad: bool, text: str) -> str:
    return f"**{text}**" if is_bad else text
