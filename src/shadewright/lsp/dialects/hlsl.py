"""HLSL for the server."""

from __future__ import annotations

import re
from collections.abc import Iterable

from shadewright.front.hlsl.checker import HlslChecker, signatures
from shadewright.front.hlsl.compiler import finish, parser_of
from shadewright.front.hlsl.context import Frame, Routine
from shadewright.front.hlsl.numerics import height_of, numeric_named, numeric_names, width_of
from shadewright.front.hlsl.parser import HlslParser
from shadewright.front.hlsl.tables import attributes, semantics, words
from shadewright.front.hlsl.tables.intrinsics import INTRINSICS, ONLY_DIRECT3D
from shadewright.front.hlsl.tables.methods import METHODS, TEXTURE_METHODS
from shadewright.front.hlsl.textures import forms_of, method_signature
from shadewright.front.options import Options
from shadewright.front.preprocessed import Preprocessed
from shadewright.front.symbols import OUT, Function, Symbol
from shadewright.front.syntax import Stmt
from shadewright.front.types import ERROR, MATRIX, VOID, Type
from shadewright.lsp.dialects import STATEMENT_WORDS, Builtin, Dialect, Item, Parameter, read_items
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.token import Token

_KEYWORDS = [*STATEMENT_WORDS, *words.RESERVED, *words.QUALIFIERS, "template", "typename", "using", "operator"]
_HEAPS = {
    "ResourceDescriptorHeap": "Every texture and buffer that the host has bound, by number.",
    "SamplerDescriptorHeap": "Every sampler that the host has bound, by number.",
}
_NAMES = {
    **dict.fromkeys(_KEYWORDS, "keyword"),
    **dict.fromkeys([*numeric_names(), *words.TYPES], "type"),
    **dict.fromkeys(words.CONSTANTS, "constant"),
    **{name: "function" for name, entry in INTRINSICS.items() if entry[0]},
    **dict.fromkeys(ONLY_DIRECT3D, "function"),
    **dict.fromkeys(_HEAPS, "variable"),
    "vk": "namespace",
}
_ANNOTATIONS = {
    "register": ("register(slot, space)", "The register and the register space that the resource is bound to."),
    "packoffset": ("packoffset(c0.x)", "Where the member lies in its buffer, in registers of 16 bytes."),
}
_TYPE_DESCRIPTIONS = {
    "constant": "A struct of constants that the host supplies.",
    "structured": "A buffer of elements of one type.",
    "append": "A buffer that threads add elements to.",
    "consume": "A buffer that threads take elements from.",
    "bytes": "A buffer that is addressed in bytes.",
    "texture": "A texture or texel buffer that shaders read.",
    "image": "Texels that are read or written one at a time, with no filtering.",
    "sampler": "A texture together with its sampler.",
}
_STAGE_OF_OUTPUT = {"SV_TARGET": "frag", "SV_DEPTH": "frag", "SV_POSITION": "vert"}


class Hlsl(Dialect):
    language = "hlsl"
    checker: HlslChecker
    parser: HlslParser

    def __init__(self, source: Preprocessed, options: Options, diagnostics: Diagnostics) -> None:
        self.checker = HlslChecker(source, options, diagnostics)
        self.parser = parser_of(self.checker)
        self._outermost = Frame(self.checker)

    def __del__(self) -> None:
        self.checker.release()

    def items(self) -> Iterable[Item]:
        """As in a compile, all is parsed before anything is checked."""
        return list(read_items(self.parser, self.parser.external_declaration))

    def check(self, declaration: Stmt) -> None:
        self.checker.check_outer(declaration)

    def finish(self) -> None:
        finish(self.checker)

    def recover(self) -> None:
        self.checker.leave(self._outermost)
        self.checker.instantiating = self.checker.template_nesting = 0
        self.checker.wants_constant = False

    def entry_points(self) -> list[tuple[Function, str]]:
        """Those that the settings or an attribute name; failing that, those that look like one."""
        checker = self.checker
        if checker.entries:
            return [(routine.function, routine.stage) for routine in checker.entries]
        called = {callee for function in checker.routines for callee, _ in function.calls}
        stages = [(each.function, self._likely_stage(each)) for each in checker.routines.values() if each.function.body]
        return [(function, stage) for function, stage in stages if stage and function not in called]

    def _likely_stage(self, routine: Routine) -> str:
        if "numthreads" in routine.qualified.attributes:
            return "comp" if "outputtopology" not in routine.qualified.attributes else "mesh"
        if routine.qualified.attributes.keys() & {"domain", "maxvertexcount"}:
            return ""
        outputs = [each for each in routine.parameters if each.variable.mode >= OUT]
        written = [
            each.token for each in [*routine.declaration.attributes, *(a for p in outputs for a in p.annotations)]
        ]
        if (result := self.checker.scopes.get(routine.function.result)) is not None:
            written += [field.semantic for field in result.fields.values() if field.semantic is not None]
        return next(filter(None, [_STAGE_OF_OUTPUT.get(_unnumbered(token.text)) for token in written]), "")

    def global_symbols(self) -> Iterable[Symbol]:
        return [*self.checker.file_scope.symbols.values(), *self.checker.resources]

    def names(self) -> dict[str, str]:
        return _NAMES

    def builtin(self, name: str, first_argument: Type | None = None) -> Builtin | None:
        if name in ONLY_DIRECT3D:
            description, result = ONLY_DIRECT3D[name]
            return Builtin(name, "function", f"{description} Only Direct3D has it.", [f"{result} {name}(...)"])
        if _NAMES.get(name) == "function":
            return Builtin(name, "function", INTRINSICS[name][0], _readable(name, INTRINSICS[name]))
        if name in words.CONSTANTS:
            return Builtin(name, "constant", "", [f"const uint {name} = {words.CONSTANTS[name]}"])
        if name in _HEAPS:
            return Builtin(name, "variable", _HEAPS[name], [f"{name}[]"])
        if name in words.QUALIFIERS:
            return Builtin(name, "keyword", words.QUALIFIERS[name], [name])
        if name in words.TYPES or numeric_named(name, False) is not None:
            family = words.BUFFERS[name][0] if name in words.BUFFERS else words.IMAGES.get(name, ("", ""))[1]
            return Builtin(name, "type", _TYPE_DESCRIPTIONS.get(family, ""), [name])
        return None

    def is_reserved(self, name: str) -> bool:
        return name in words.RESERVED or name in words.TYPES or numeric_named(name, False) is not None

    def type_named(self, token: Token) -> Type | None:
        symbol = self.checker.file_scope.symbols.get(token.text)
        return symbol.type if symbol is not None else numeric_named(token.text, False)

    def methods(self, type: Type) -> dict[str, Builtin]:
        made = self.checker.objects.get(type)
        if made is None:
            return {}
        found: dict[str, Builtin] = {}
        if made.family == "image":
            takes_sampler = not made.name.startswith(("vk::", "sampler"))
            for name, (description, action, *_) in TEXTURE_METHODS.items():
                result = self._texture_result(name, action, made.content)
                if forms := [
                    f"{result} {method_signature(name, form)}" for form in forms_of(type, takes_sampler, name)
                ]:
                    found[name] = Builtin(name, "method", description, forms)
        for name, entry in METHODS.get(made.family, {}).items():
            if entry[0] and (made.letter == "u" or "writable" not in entry[1]):
                found[name] = Builtin(name, "method", entry[0], _readable(name, entry))
        return found

    def _texture_result(self, name: str, action: str, texel: Type) -> str:
        spelling = self.checker.spell(texel)
        if action == "gather":
            return "float4" if "Cmp" in name or texel.kind > MATRIX else spelling.rstrip("1234") + "4"
        return (
            "float" if "Cmp" in name else {"size": "void", "level": "float", "position": "float2"}.get(action, spelling)
        )

    def content(self, type: Type) -> Type:
        made = self.checker.objects.get(type)
        return type if made is None else made.content if made.family == "constant" else VOID

    def subscripted(self, resource: Type) -> Type:
        made = self.checker.objects.get(resource)
        return ERROR if made is None else made.content

    def swizzles(self, type: Type) -> list[str]:
        cells = [(row, column) for row in range(height_of(type)) for column in range(width_of(type))]
        names = [name for row, column in cells for name in (f"_m{row}{column}", f"_{row + 1}{column + 1}")]
        return names or super().swizzles(type)

    def attribute_names(self) -> list[str]:
        return list(attributes.ATTRIBUTES)

    def attribute(self, name: str) -> Builtin | None:
        name = attributes.SPELLINGS.get(name) or attributes.SPELLINGS.get(name.lower(), "")
        if not name:
            return None
        row = attributes.ATTRIBUTES[name]
        parameters = [_parameter(*parameter) for parameter in row["parameters"]]
        call = f"{name}({', '.join(each.label for each in parameters)})" if parameters else name
        places = " or ".join(attributes.PLACES[place] for place in row["places"])
        form = f"[[{call}]]" if "::" in name else f"[{call}]"
        return Builtin(name, "attribute", f"{row['description']} It stands on {places}.", [form], parameters)

    def semantic_names(self) -> list[str]:
        return [*semantics.SEMANTICS, *semantics.CONVENTIONS, *_ANNOTATIONS]

    def semantic(self, name: str) -> Builtin | None:
        if name in _ANNOTATIONS:
            return Builtin(name, "keyword", _ANNOTATIONS[name][1], [_ANNOTATIONS[name][0]])
        key = _unnumbered(name)
        modern = next((new for (old, _), new in semantics.OLD_SEMANTICS.items() if old == key), "")
        if key in semantics.SPELLINGS:
            type, _, description = semantics.SEMANTICS[semantics.SPELLINGS[key]]
            return Builtin(name, "semantic", description, [f"{type} : {semantics.SPELLINGS[key]}"])
        history = f" Direct3D 9 uses it for {modern}." if modern else ""
        description = (semantics.CONVENTIONS.get(key, "") + history).strip()
        return Builtin(name, "semantic", description, [name]) if description else None


def _unnumbered(semantic: str) -> str:
    return semantic.upper().rstrip("0123456789")


def _readable(name: str, entry: tuple[str, ...]) -> list[str]:
    """T alone says enough about a type that may have any shape."""
    return list(dict.fromkeys(re.sub(r"\bT<[nv]>", "T", text) for text in signatures(name, entry)))


def _parameter(declared: str, description: str) -> Parameter:
    type, name, *rest = declared.split()
    limits = "".join(rest)
    choices = tuple(limits.split("|")) if "|" in limits else ()
    if limits:
        description += f" One of {', '.join(choices)}." if choices else f" From {limits.replace('..', ' to ')}."
    label = f"{type.rstrip('?*')} {name}{'...' * type.endswith('*')}"
    return Parameter(
        label, description + " It may be left out." * type.endswith("?"), choices if type.startswith("string") else ()
    )
