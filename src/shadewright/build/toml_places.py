"""Where in a TOML text each key and value stands."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator

Route = tuple[str | int, ...]  # the keys and list indices that lead to a value
# A comment, the four kinds of string, a bare word, or any other mark. A string need not be closed.
_TOKEN = "|".join(
    [
        r"#.*",
        r'"""(?:\\[\s\S]|[^"]|"(?!""))*+"{0,5}',
        r"'''(?:[^']|'(?!''))*+'{0,5}",
        r'"(?:\\.|[^"\n])*+"?',
        r"'[^'\n]*'?",
        r"[\w:+-]+",
        r"[\S\n]",
    ]
)


def places(text: str) -> Iterator[tuple[Route, int]]:
    """The route and offset of each key and value, since tomllib keeps no places. Any text may be given."""
    table: Route = ()
    route: Route = ()
    around: list[Route] = []  # the lists and inline tables that are open
    last_index: dict[Route, int] = {}  # of each [[array of tables]]
    in_key, brackets = True, 0
    for token in re.finditer(_TOKEN, text):
        word = token[0]
        if word == "\n" and not around:
            route, in_key, brackets = table, True, 0
        elif word[0] in "#\n.":
            continue
        elif word in "]}" and around:
            route, in_key = around.pop(), False
        elif word == "," and around:
            step = route[len(around[-1]) :][:1]
            in_key = not step or isinstance(step[0], str)
            route = around[-1] if in_key else (*around[-1], int(step[0]) + 1)
        elif not in_key:
            yield route, token.start()
            if word in "[{":
                around.append(route)
                route, in_key = ((*route, 0), False) if word == "[" else (route, True)
        elif word == "=":
            in_key = False
        elif word == "[":
            route, brackets = (), brackets + 1
        elif word == "]":
            if brackets == 2:
                last_index[route] = last_index.get(route, -1) + 1
                route = (*route, last_index[route])
                yield route, token.start()
            table, brackets = route, 0
        else:
            if brackets and route in last_index:
                route = (*route, last_index[route])
            route = (*route, _key(word))
            yield route, token.start()


def _key(word: str) -> str:
    try:
        return next(iter(tomllib.loads(word + "=0"))) if "\\" in word else word[1:-1] if word[0] in "\"'" else word
    except tomllib.TOMLDecodeError:
        return word
