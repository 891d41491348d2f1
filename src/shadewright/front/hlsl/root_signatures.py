"""Parses a root signature, and checks that it has every register that its shader uses."""

from __future__ import annotations

from bisect import bisect

from shadewright._shim import Final, final
from shadewright.front.hlsl.context import Context, Routine
from shadewright.front.hlsl.registers import all_resources
from shadewright.front.hlsl.tables.root_signatures import ROOT_CLAUSES, TABLE_CLAUSES, VISIBILITIES, WORDS
from shadewright.front.lexer import lex
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.suggest import nearest

_ALL: Final = "SHADER_VISIBILITY_ALL"
_UNBOUNDED: Final = 1 << 32
_OPEN_ENDS: Final = {"count": "UNBOUNDED", "offset": "DESCRIPTOR_RANGE_OFFSET_APPEND"}
_MOST_WORDS: Final = 64  # that the root arguments may take


class _Malformed(Exception):
    pass


@final
class Range:
    def __init__(self, letter: str, first: int, count: int, space: int, visibility: str) -> None:
        self.letter = letter
        self.first = first
        self.end = first + count
        self.space = space
        self.visibility = visibility

    def is_seen_with(self, visibility: str) -> bool:
        return self.visibility == visibility or _ALL in (self.visibility, visibility)


def _number(text: str, is_real: bool) -> float | None:
    """Python would also take `nan`, `1_0` and other scripts' digits."""
    if not text.isascii() or "_" in text or not text.lstrip(".")[:1].isdigit():
        return None
    try:
        number = float(text.removesuffix("f")) if is_real else int(text, 16 if text.startswith("0x") else 10)
    except ValueError:
        return None
    return number if is_real or number < _UNBOUNDED else None


@final
class _Parser:
    def __init__(self, text: str) -> None:
        self.words = [token.text for token in lex("<root signature>", text, Diagnostics())][::-1]
        self.ranges: list[Range] = []
        self.flags: list[str] = []
        self.size = 0

    def peek(self, ahead: int = 0) -> str:
        return self.words[-1 - ahead] if ahead < len(self.words) else ""

    def accept(self, word: str) -> bool:
        return self.peek().upper() == word and bool(self.words.pop())

    def unexpected(self, wanted: str, choices: list[str]) -> _Malformed:
        meant = nearest(self.peek().upper(), [choice.upper() for choice in choices])
        found = f"'{self.peek()}'" if self.words else "its end"
        return _Malformed(f"expected {wanted}, found {found}" + (f"; did you mean '{meant}'?" if meant else ""))

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise self.unexpected(f"'{word}'", [])

    def signature(self) -> None:
        while self.words:
            if self.accept("ROOTFLAGS"):
                self.expect("(")
                self.flags += self.value("|root").split("|")
                self.expect(")")
            else:
                self.clause(ROOT_CLAUSES)
            if self.words:
                self.expect(",")

    def value(self, kind: str) -> str:
        if kind[0] == "|":
            words = [self.value(kind[1:])]
            while self.accept("|"):
                words.append(self.value(kind[1:]))
            return "|".join(words)
        if kind in WORDS:
            if self.peek().upper() not in WORDS[kind]:
                raise self.unexpected(f"a word such as {WORDS[kind][1]}", WORDS[kind])
            return self.words.pop().upper()
        if kind in _OPEN_ENDS and self.accept(_OPEN_ENDS[kind]):
            return str(_UNBOUNDED)
        if kind == "float" and not self.accept("-"):
            self.accept("+")
        number = _number(self.peek().lower(), kind == "float")
        if number is None:
            raise self.unexpected("a number" if kind == "float" else f"a whole number below {_UNBOUNDED}", [])
        self.words.pop()
        return str(number)

    def clause(self, clauses: dict[str, tuple[str, dict[str, str]]]) -> None:
        name = self.peek()
        if name.lower() not in clauses:
            raise self.unexpected("a clause such as CBV(b0)", list(clauses))
        letter, parameters = clauses[self.words.pop().lower()]
        values: dict[str, str] = {}
        first = len(self.ranges)
        self.expect("(")
        while not self.accept(")"):
            word = self.peek().lower()
            key = word if self.peek(1) == "=" else "register"
            if key in values:
                raise _Malformed(f"{name} is given its {key} twice")
            if key in parameters:
                del self.words[-2:]
                values[key] = self.value(parameters[key])
            elif key != "register":
                raise self.unexpected(f"an argument of {name}", list(parameters))
            elif not letter:
                self.clause(TABLE_CLAUSES)
            elif (
                word[:1] == letter
                and word[1:].isascii()
                and word[1:].isdigit()
                and len(word) < 12
                and int(word[1:]) < _UNBOUNDED
            ):
                values[key] = self.words.pop()[1:]
            else:
                raise self.unexpected(f"a register such as {letter}0", [])
            if self.peek() != ")":
                self.expect(",")
        if letter:
            self.add_range(name, letter, values, clauses is ROOT_CLAUSES)
        else:
            self.close_table(self.ranges[first:], values.get("visibility", _ALL))

    def add_range(self, name: str, letter: str, values: dict[str, str], is_root: bool) -> None:
        for key in ["register", *(["num32bitconstants"] if name.lower() == "rootconstants" else [])]:
            if key not in values:
                raise _Malformed(f"{name} needs its {key}")
        count, space = int(values.get("numdescriptors", "1")), int(values.get("space", "0"))
        if not count:
            raise _Malformed("a range needs at least one descriptor")
        self.ranges.append(Range(letter, int(values["register"]), count, space, values.get("visibility", _ALL)))
        self.size += int(values.get("num32bitconstants", "2")) if is_root and letter != "s" else 0

    def close_table(self, ranges: list[Range], visibility: str) -> None:
        self.size += 1
        if len({each.letter == "s" for each in ranges}) > 1:
            raise _Malformed("a descriptor table cannot hold both samplers and other resources")
        for each in ranges:
            each.visibility = visibility

    def check_whole(self) -> None:
        if self.size > _MOST_WORDS:
            raise _Malformed(f"its root arguments take {self.size} words, and the limit is {_MOST_WORDS}")
        furthest: dict[tuple[str, int, str], Range] = {}
        for each in sorted(self.ranges, key=lambda other: other.first):
            for visibility in WORDS["visibility"]:
                earlier = furthest.get((each.letter, each.space, visibility))
                if earlier is not None and earlier.end > each.first and each.is_seen_with(visibility):
                    raise _Malformed(f"{each.letter}{each.first} in space {each.space} is bound twice")
            furthest[each.letter, each.space, each.visibility] = each


def parse_root_signature(context: Context, routine: Routine) -> list[Range] | None:
    """The ranges that the function's stage can see, or None if the signature is wrong."""
    attribute = routine.qualified.attributes["RootSignature"]
    parser = _Parser(attribute.texts[0])
    try:
        parser.signature()
        parser.check_whole()
    except _Malformed as problem:
        context.error(attribute.arguments[0].token, f"in this root signature, {problem}")
        return None
    stage = VISIBILITIES.get(routine.stage, "ALL")
    if f"DENY_{stage}_SHADER_ROOT_ACCESS" in parser.flags:
        return []
    return [each for each in parser.ranges if each.visibility in (_ALL, f"SHADER_VISIBILITY_{stage}")]


def check_registers(context: Context, routine: Routine) -> None:
    """After lowering, which tells what is really used."""
    ranges = sorted([(r.letter, r.space, r.first, r.end) for r in parse_root_signature(context, routine) or []])
    for resource in all_resources(context):
        variable, first, space = resource.variable, resource.register, max(resource.space, 0)
        end = first + max(variable.type.length, 1)
        position = bisect(ranges, (resource.letter, space, first + 1, 0))
        nearest_below = ranges[position - 1] if position else ("", 0, 0, 0)
        is_given = nearest_below[:2] == (resource.letter, space) and end <= nearest_below[3]
        if first >= 0 and variable.lowered is not None and not is_given:
            register = f"{resource.letter}{first} in space {space}"
            problem = context.error(
                variable.token, f"the root signature does not give this shader '{variable.name}' ({register})"
            )
            problem.note("it is here", routine.qualified.attributes["RootSignature"].token)
