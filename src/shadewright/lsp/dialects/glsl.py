"""GLSL for the server."""

from __future__ import annotations

import re
from collections.abc import Iterable

from shadewright.front.check.checker import GLOBAL_LEVEL
from shadewright.front.glsl import builtin_functions, builtin_variables, type_names
from shadewright.front.glsl.checker import GlslChecker
from shadewright.front.glsl.compiler import finish_checking, link_stages, next_declaration
from shadewright.front.glsl.parser import GlslParser
from shadewright.front.glsl.signature_text import signature_text
from shadewright.front.glsl.tables import descriptions, extensions, words
from shadewright.front.glsl.tables import type_names as type_table
from shadewright.front.glsl.tables.constants import CONSTANTS
from shadewright.front.glsl.tables.requirements import WORKGROUP_STAGES
from shadewright.front.glsl.tables.textures import TEXTURE_FUNCTIONS
from shadewright.front.glsl.tables.variables import BLOCKS, VARIABLES
from shadewright.front.glsl.textures import texture_rows
from shadewright.front.options import Options
from shadewright.front.preprocessed import Preprocessed
from shadewright.front.symbols import Function, Symbol
from shadewright.front.syntax import Stmt
from shadewright.front.types import ARRAY, IMAGE, REFERENCE, SCALAR, Type
from shadewright.lsp.dialects import DIRECTIVES, STATEMENT_WORDS, Builtin, Dialect, Item, read_items
from shadewright.source.diagnostics import Diagnostics

_TYPES = [
    *type_table.NUMERIC,
    *type_table.IMAGES,
    *type_table.HANDLES,
    *type_table.TEMPLATES,
    *type_table.STRUCTS,
    "void",
]
_FUNCTIONS = set(builtin_functions.function_names())
_IMAGES = [
    type_names.plain_type(name) for name in type_table.IMAGES if name.startswith(("sampler", "image", "subpass"))
]
_ATTRIBUTES = [*words.CONTROL_ATTRIBUTES, *words.FUNCTION_ATTRIBUTES]
_LAYOUTS = [
    *[(name, row[3]) for name, row in words.LAYOUTS.items()],
    *[(key.split()[1], row[0]) for key, row in words.MODES.items()],
    *[(name, "") for name in words.FORMATS],
]
_LOWERED_VENDOR = re.compile(r"(?<=[a-z])(ext|nv|khr|qcom)$")
_LENGTH = Builtin("length", "method", descriptions.LENGTH, ["int length()"])
_MOST_REMEMBERED = 32
_NAMES: dict[str, dict[str, str]] = {}  # by version, stage and extensions


class Glsl(Dialect):
    language = "glsl"
    checker: GlslChecker
    parser: GlslParser
    directives = [*DIRECTIVES, "version", "extension"]

    def __init__(self, source: Preprocessed, options: Options, diagnostics: Diagnostics) -> None:
        self.checker = GlslChecker(source, options, diagnostics)
        self.features = self.checker.features
        self.parser = GlslParser(source.tokens, self.features)

    def items(self) -> Iterable[Item]:
        pending = self.checker.source.directives[::-1]
        return read_items(self.parser, lambda: next_declaration(self.checker, self.parser, pending))

    def check(self, declaration: Stmt) -> None:
        self.checker.check_declaration(declaration)

    def finish(self) -> None:
        finish_checking(self.checker)
        if not self.checker.diagnostics.errors:
            link_stages([self.checker])

    def mute(self) -> None:
        super().mute()
        self.features.diagnostics = self.checker.diagnostics

    def recover(self) -> None:
        while self.checker.level > GLOBAL_LEVEL:
            self.checker.close_scope()

    def entry_points(self) -> list[tuple[Function, str]]:
        entry = self.checker.program.entry
        return [] if entry is None else [(entry, self.checker.stage)]

    def global_symbols(self) -> Iterable[Symbol]:
        return self.checker.symbols.values()

    def names(self) -> dict[str, str]:
        key = self.features.configuration
        if key not in _NAMES:
            if len(_NAMES) > _MOST_REMEMBERED:
                _NAMES.clear()
            _NAMES[key] = self._available_names()
        return _NAMES[key]

    def _available_names(self) -> dict[str, str]:
        allows = self.features.allows
        names = dict.fromkeys([*STATEMENT_WORDS, "precision"], "keyword")
        names.update((word, "keyword") for word, row in words.QUALIFIERS.items() if allows(row[1]))
        names.update((word, "keyword") for word, row in words.JUMPS.items() if allows(row[0]))
        for name in builtin_functions.function_names():
            if allows(TEXTURE_FUNCTIONS[name][2]) if name in TEXTURE_FUNCTIONS else self._signatures(name, None):
                names[name] = "function"
        names.update((name, "type") for name in _TYPES if all(map(allows, type_names.requirements_of(name) or [])))
        for name in builtin_variables.variable_names():
            if any(allows(requirement) for _, requirement in _declarations(name)):
                names[name] = "constant" if name in CONSTANTS else "variable"
        return names

    def builtin(self, name: str, first_argument: Type | None = None) -> Builtin | None:
        allows = self.features.allows
        if declarations := _declarations(name):
            forms = [text for text, requirement in declarations if allows(requirement)] or [declarations[0][0]]
            return Builtin(
                name, "constant" if name in CONSTANTS else "variable", descriptions.describe(name), forms[:1]
            )
        if name in _TYPES and not (name in _FUNCTIONS and self.names().get(name) != "type"):
            return Builtin(name, "type", descriptions.describe_type(name), [name])
        if name in _FUNCTIONS:
            return Builtin(name, "function", descriptions.describe(name), self._signatures(name, first_argument))
        return Builtin(name, "keyword", descriptions.describe_word(name), [name]) if name in words.QUALIFIERS else None

    def _signatures(self, name: str, first_argument: Type | None) -> list[str]:
        """A texture function has some for each type of image."""
        if name not in TEXTURE_FUNCTIONS:
            return builtin_functions.builtin_signatures(self.checker, name, [])
        images = [first_argument] if first_argument is not None and first_argument.kind == IMAGE else _IMAGES
        rows = [row for image in images for row in texture_rows(name, image) if self.features.allows(row.requires)]
        return list(dict.fromkeys(map(signature_text, rows)))

    def is_reserved(self, name: str) -> bool:
        return name.startswith("gl_") or self.checker.is_reserved(name)

    def methods(self, type: Type) -> dict[str, Builtin]:
        return {"length": _LENGTH} if SCALAR < type.kind <= ARRAY else {}

    def content(self, type: Type) -> Type:
        return type.element if type.kind == REFERENCE else type

    def describe_member(self, name: str) -> str:
        return descriptions.describe(name) if name.startswith("gl_") else ""

    def attribute_names(self) -> list[str]:
        return _ATTRIBUTES

    def attribute(self, name: str) -> Builtin | None:
        if name not in _ATTRIBUTES:
            return None
        takes_number = name in words.CONTROL_ATTRIBUTES and words.CONTROL_ATTRIBUTES[name][2]
        return Builtin(
            name, "attribute", descriptions.describe_word(name), [f"[[{name}{'(int count)' * takes_number}]]"]
        )

    def layout_names(self) -> list[str]:
        """The tables have them in small letters, since GLSL ignores their case and ESSL does not."""
        names = dict.fromkeys(name for name, requirement in _LAYOUTS if self.features.allows(requirement))
        return [
            _LOWERED_VENDOR.sub(lambda m: m[0].upper(), name).replace("shaderrecord", "shaderRecord") for name in names
        ]

    def layout(self, name: str) -> Builtin | None:
        if all(name.lower() != known for known, _ in _LAYOUTS):
            return None
        return Builtin(name, "keyword", descriptions.describe_layout(name.lower()), [f"layout({name})"])

    def extension_names(self) -> list[str]:
        own = extensions.ES_ONLY if self.features.es else extensions.DESKTOP_ONLY
        return [f"GL_{name}" for name in sorted(extensions.EVERYWHERE | own)]


def _declarations(name: str) -> list[tuple[str, str]]:
    """Each way that a built-in variable is declared, with when it is."""
    if name in CONSTANTS:
        return [(f"const {name} = {CONSTANTS[name][1]}", CONSTANTS[name][0])]
    if name == "gl_WorkGroupSize":
        return [(f"const uvec3 {name}", WORKGROUP_STAGES)]
    if name and name in BLOCKS:
        return [(f"{BLOCKS[name][1]} {BLOCKS[name][0]} {name}[]", BLOCKS[name][2])]
    entry = VARIABLES.get(name, [])
    rows = [row.split("; ") for row in ([entry] if isinstance(entry, str) else entry)]
    found = [(f"{name} = {row[0][1:]}" if row[0][0] == "=" else f"{row[0]} {name}", row[2]) for row in rows]
    _, storage, requirement, members = BLOCKS[""]
    return [(f"{storage} {members[name][0]} {name}", requirement), *found] if name in members else found
