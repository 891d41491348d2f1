"""Places in a shader and its includes, in the order in which the compiler reads them."""

from __future__ import annotations

from bisect import bisect_left

from shadewright.front import tokens as T
from shadewright.source.lines import use_site
from shadewright.source.token import SourceFile, Token

Place = tuple[int, ...]  # the offsets of the #includes that lead to a file, then one in it
LAST: Place = (1 << 62,)


def place_in(file: SourceFile, offset: int) -> Place:
    place: Place = (offset,)
    while file.included_from is not None:
        place = (file.included_from.offset, *place)
        file = file.included_from.file
    return place


def place_of(token: Token) -> Place:
    site = use_site(token)
    return LAST if site.kind == T.END else place_in(site.file, site.offset)


def token_number(tokens: list[Token], place: Place) -> int:
    """About where the place lies among the preprocessed tokens: a macro may reorder its arguments."""
    return bisect_left(tokens, place, key=place_of)
