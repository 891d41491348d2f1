"""The name that a misspelt one was probably meant to be."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """The closest candidate within about one slip in three letters. Letter case counts for nothing."""
    folded = name.lower()
    best: str | None = None
    limit = min(len(name) // 3, 4)
    for candidate in candidates:
        if candidate != name and abs(len(candidate) - len(name)) <= limit and len(candidate) <= 128:
            distance = _distance(folded, candidate.lower(), limit)
            if distance < limit or (distance == limit and (best is None or candidate < best)):
                best, limit = candidate, distance
    return best


def _distance(a: str, b: str, limit: int) -> int:
    """Insertions, deletions, replacements and swaps from a to b; anything above `limit` once it is certain to be."""
    older: list[int] = []
    old = list(range(len(b) + 1))
    for i in range(len(a)):
        row = [i + 1]
        for j in range(len(b)):
            cost = min(old[j] + (a[i] != b[j]), old[j + 1] + 1, row[j] + 1)
            if i and j and a[i] == b[j - 1] and a[i - 1] == b[j]:
                cost = min(cost, older[j - 1] + 1)
            row.append(cost)
        if min(row) > limit:
            return limit + 1
        older, old = old, row
    return old[-1]
