"""Checked access to a TOML document, with errors at the line of the key."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Any
from shadewright.front.tokens import NAME
from shadewright.source.diagnostics import CompileError, failure
from shadewright.source.suggest import nearest
from shadewright.source.token import SourceFile, Token

if TYPE_CHECKING:
    from collections.abc import Collection

_KINDS = {
    str: "a string",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
}
_MARK = "--at-"


class Value:
    """A value, and the keys and list indices that lead to it."""

    def __init__(self, file: SourceFile, route: tuple[str | int, ...], data: Any) -> None:
        self.file = file
        self.route = route
        self.data = data
        self.key = next((step for step in reversed(route) if isinstance(step, str)), "")

    def error(self, message: str) -> CompileError:
        return failure(message, Token(NAME, self.key, self.file, self._offset(), 0, None))

    def expect(self, *kinds: type) -> Any:
        if type(self.data) not in kinds:
            raise self.error(f"'{self.key}' takes {' or '.join(_KINDS[kind] for kind in kinds)}")
        return self.data

    def text(self) -> str:
        text: str = self.expect(str)
        if not text or not text.isprintable():
            raise self.error(f"'{self.key}' must not be empty or hold control characters")
        return text

    def choice(self, known: Collection[str]) -> str:
        if self.text() not in known:
            raise self.error(f"'{self.key}' cannot be '{self.data}'; {advice(self.data, known)}")
        return self.text()

    def table(self, known: Collection[str] | None = None) -> dict[str, Value]:
        members = {key: Value(self.file, (*self.route, key), data) for key, data in self.expect(dict).items()}
        for key, member in members.items():
            if known is not None and key not in known:
                raise member.error(f"unknown key {key!r}; {advice(key, known)}")
        return members

    def items(self) -> list[Value]:
        """A lone value stands for a list of one."""
        if not isinstance(self.data, list):
            return [self]
        return [Value(self.file, (*self.route, index), data) for index, data in enumerate(self.data)]

    def _offset(self) -> int:
        """tomllib keeps no places. So tag each spelling of the key with its offset, and see which tag lands here."""
        import re
        import tomllib

        spelling = rf"""(?<![\w-]){re.escape(self.key)}(?=["']?[ \t]*[=.\]])"""
        try:
            tagged = tomllib.loads(re.sub(spelling, lambda at: f"{at[0]}{_MARK}{at.start()}", self.file.text))
        except tomllib.TOMLDecodeError:
            return max(0, self.file.text.find(self.key))
        found: list[tuple[str, Any]] = [("", tagged)]
        for step in self.route:
            if isinstance(step, int):
                found = [(tag, data[step]) for tag, data in found if isinstance(data, list) and step < len(data)]
            else:
                members = [member for _, data in found if isinstance(data, dict) for member in data.items()]
                found = [(key.partition(_MARK)[2], data) for key, data in members if key.partition(_MARK)[0] == step]
        return int(found[0][0]) if found and found[0][0].isdigit() else 0


def advice(name: str, known: Collection[str]) -> str:
    meant = nearest(name, known)
    return f"did you mean '{meant}'?" if meant else f"choose from {', '.join(known) or 'nothing'}"


def parse(path: str, text: str) -> Value:
    import re
    import tomllib

    file = SourceFile(path, text)
    try:
        return Value(file, (), tomllib.loads(file.text))
    except RecursionError:
        raise Value(file, (), None).error("the values are nested too deeply") from None
    except ValueError as error:
        place = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
        offset = len(file.text.rstrip())
        if place:
            offset = sum(len(line) + 1 for line in file.text.split("\n")[: int(place[1]) - 1]) + int(place[2]) - 1
        reason = str(error).partition(" (at ")[0]
        raise failure(f"this is not valid TOML: {reason}", Token(NAME, "", file, offset, 0, None)) from None
