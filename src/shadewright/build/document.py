"""Checked access to a TOML document, with errors at the line of the key or the list's item."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Any
from shadewright.front.tokens import NAME
from shadewright.source.diagnostics import CompileError, failure
from shadewright.source.files import expect_text
from shadewright.source.suggest import nearest
from shadewright.source.token import SourceFile, Token

if TYPE_CHECKING:
    from collections.abc import Collection

    from shadewright.build.toml_places import Route

_KINDS = {
    str: "a string",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
}
MAX_DEPTH = 100  # of keys and lists; tomllib's time and memory grow with its square


class Document:
    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self._offsets: dict[Route, int] | None = None

    def error(self, offset: int, message: str, word: str = "") -> CompileError:
        return failure(message, Token(NAME, word, self.file, offset, 0, None))

    def offsets(self) -> dict[Route, int]:
        """Raises CompileError past the limit of nesting."""
        from shadewright.build.toml_places import places

        if self._offsets is None:
            self._offsets = {}
            for route, offset in places(self.file.text):
                if len(route) > MAX_DEPTH:
                    raise self.error(offset, f"the values are nested too deeply; the limit is {MAX_DEPTH} levels")
                self._offsets.setdefault(route, offset)
        return self._offsets


class Value:
    """A value, and the keys and list indices that lead to it."""

    def __init__(self, document: Document, route: Route, data: Any) -> None:
        self.document = document
        self.route = route
        self.data = data
        self.key = next((step for step in reversed(route) if isinstance(step, str)), "")

    def error(self, message: str) -> CompileError:
        return self.document.error(self.document.offsets().get(self.route, 0), message, self.key)

    def expect(self, *kinds: type) -> Any:
        if type(self.data) not in kinds:
            raise self.error(f"'{self.key}' takes {' or '.join(_KINDS[kind] for kind in kinds)}")
        return self.data

    def text(self) -> str:
        text: str = self.expect(str)
        if not text or any(c < " " or "\x7f" <= c < "\xa0" for c in text):
            hint = "; write a path with /, since \\ starts an escape" if text else ""
            raise self.error(f"'{self.key}' must not be empty or hold control characters{hint}")
        return text

    def choice(self, known: Collection[str]) -> str:
        if self.text() not in known:
            raise self.error(f"'{self.key}' cannot be '{self.data}'; {advice(self.data, known)}")
        return self.text()

    def table(self, known: Collection[str] | None = None) -> dict[str, Value]:
        members = {key: Value(self.document, (*self.route, key), data) for key, data in self.expect(dict).items()}
        for key, member in members.items():
            if known is not None and key not in known:
                raise member.error(f"unknown key {key!r}; {advice(key, known)}")
        return members

    def items(self) -> list[Value]:
        """A lone value stands for a list of one."""
        if not isinstance(self.data, list):
            return [self]
        return [Value(self.document, (*self.route, index), data) for index, data in enumerate(self.data)]


def advice(name: str, known: Collection[str]) -> str:
    meant = nearest(name, known)
    return f"did you mean '{meant}'?" if meant else f"choose from {', '.join(known) or 'nothing'}"


def parse(path: str, text: str) -> Value:
    import re
    import tomllib

    expect_text(path, text)
    document = Document(SourceFile(path, text))
    text = document.file.text
    if any(line.count(".") > MAX_DEPTH for line in text.split("\n")):
        document.offsets()  # refuses a key with too many parts
    try:
        return Value(document, (), tomllib.loads(text))
    except RecursionError:
        document.offsets()
        raise document.error(0, "the values are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r" \(at line (\d+), column (\d+)\)$", str(error))
        offset = len(text.rstrip())
        if place:
            offset = sum(len(line) + 1 for line in text.split("\n")[: int(place[1]) - 1]) + int(place[2]) - 1
        refusal = document.error(offset, f"this is not valid TOML: {str(error).rpartition(' (at ')[0]}")
        if "\\" in text[max(0, offset - 2) : offset + 1]:
            refusal.diagnostics[0].note("write a path with /, or in 'single quotes'")
        raise refusal from None
    except ValueError:  # Python converts only so many digits
        longest = max(re.finditer(r"[\d_]+", text), key=lambda digits: len(digits[0]))
        raise document.error(longest.start(), "this number has too many digits") from None
