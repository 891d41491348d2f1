"""Identifiers: the source's own where the target allows them, else the nearest that it does."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.spirv.graph import Inst

_VENDORS: Final = ("EXT", "ARB", "AMD", "NV", "QCOM")
_NOTHING: Final[set[Inst]] = set()
_MOST_LETTERS: Final = 1000  # glslang's limit is 1,024, and a suffix may follow


@final
class Namer:
    def __init__(self, reserved: frozenset[str], prefixes: list[str] = EMPTY) -> None:
        self.reserved = reserved
        self.prefixes = prefixes  # that no name may start with
        self.families: list[str] = EMPTY  # how the names of extensions' functions start
        self._initials = 0  # a bit for the first letter of each
        for prefix in prefixes:
            self._initials |= 1 << ord(prefix[0]) - 64
        self.longest = _MOST_LETTERS
        self.built_in: frozenset[str] = frozenset()  # functions that variables may hide, since we never call them
        self._globals: dict[str, Inst | None] = {}
        self._locals: set[str] = set()
        self._in_use = _NOTHING
        self._suffixes: dict[str, int] = {}
        self._global_suffixes: dict[str, int] = {}
        self._temporaries = 0

    def claim(self, wanted: str, variable: Inst | None = None) -> str:
        """A name at file scope. A function that does not use `variable` may hide it behind a local."""
        return self._claim(self.legal(wanted), variable)

    def _claim(self, base: str, variable: Inst | None) -> str:
        name = base
        while name in self._globals or name in self._locals:
            name = _numbered(base, self._global_suffixes)
        self._globals[name] = variable
        return name

    def function(self, wanted: str) -> str:
        name = self.legal(wanted)
        return self._claim(name + "_" if name in self.built_in else name, None)

    def start_function(self, in_use: set[Inst]) -> None:
        if self._locals:
            self._locals.clear()
        if self._suffixes:
            self._suffixes = {}
        self._in_use = in_use
        self._temporaries = 0

    def local(self, wanted: str) -> str:
        """Unique in the function, since FXC lets a loop's variable outlive the loop. "" asks for a temporary."""
        base = self.legal(wanted) if wanted else ""
        name = base or self._next(base)
        while name in self._locals or (name in self._globals and not self._can_hide(name)):
            name = self._next(base)
        self._locals.add(name)
        return name

    def release(self, name: str) -> None:
        """Takes back a local's name that was never printed."""
        self._locals.discard(name)
        if name == "_" + str(self._temporaries):
            self._temporaries -= 1

    def members(self, struct: Inst) -> list[str]:
        names: list[str] = []
        taken: set[str] = set()
        for index, wanted in enumerate(member_names(struct)):
            name = self.legal(wanted or f"m{index}")
            while name in taken:
                name = f"{name.rstrip('_')}_{index}"
            taken.add(name)
            names.append(name)
        return names

    def legal(self, name: str) -> str:
        plain = _plain_length(name)
        if plain < len(name) and ord(name[plain]) == 40:  # glslang ends a function's name with its signature
            name = name[:plain]
        if plain < len(name) or not name or (plain == 1 and name == "_"):
            name = _identifier(name)
        if len(name) > self.longest:
            name = name[: self.longest]
        if self._initials >> ord(name[0]) - 64 & 1:
            for prefix in self.prefixes:
                if name.startswith(prefix):
                    return ("x" if "webgl" in prefix else "_") + name  # WebGL reserves `_webgl_` too
        if ord(name[len(name) - 1]) <= 90 and self.families and name.endswith(_VENDORS):
            if any(name.startswith(family) for family in self.families):
                return name + "_"
        return name + "_" if name in self.reserved else name

    def _can_hide(self, name: str) -> bool:
        variable = self._globals[name]
        return variable is not None and variable not in self._in_use

    def _next(self, base: str) -> str:
        if not base:
            self._temporaries += 1
            return "_" + str(self._temporaries)
        return _numbered(base, self._suffixes)


def _numbered(base: str, last: dict[str, int]) -> str:
    suffix = last[base] = last.get(base, 0) + 1
    return f"{base.rstrip('_')}_{suffix}"


def member_names(struct: Inst) -> list[str]:
    names = [""] * len(struct.args)
    for note in struct.notes:
        if note.text and 0 <= note.member < len(names):
            names[note.member] = note.text
    return names


def is_word_letter(code: int) -> bool:
    return 97 <= code <= 122 or 65 <= code <= 90 or 48 <= code <= 57 or code == 95


def words_in(text: str) -> list[str]:
    """The identifiers and numbers in some code, but for those that follow a dot."""
    words: list[str] = []
    start = 0
    for index in range(len(text) + 1):
        code = ord(text[index]) if index < len(text) else 0
        if not is_word_letter(code):
            if index > start and (start == 0 or ord(text[start - 1]) != 46):
                words.append(text[start:index])
            start = index + 1
    return words


def _plain_length(name: str) -> int:
    """Of its start that is an ASCII identifier without two underscores in a row, which GLSL and WGSL reserve."""
    previous = 0
    for index in range(len(name)):
        code = ord(name[index])
        if not 97 <= code <= 122:
            if not is_word_letter(code) or (code == 95 and previous == 95) or (code <= 57 and index == 0):
                return index
        previous = code
    return len(name)


def _identifier(name: str) -> str:
    name = name.partition("(")[0]
    letters = "".join([letter if letter.isascii() and letter.isalnum() else " " for letter in name])
    name = "_".join(letters.split()) or "unnamed"
    return "_" + name if name[0].isdigit() else name


def enumerant(kind: str, value: int) -> str:
    """Its name in the grammar, which most translations never load."""
    from shadewright.spirv.grammar import enumerant_name

    return enumerant_name(kind, value)
