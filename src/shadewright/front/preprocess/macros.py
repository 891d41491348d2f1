"""The table of macros: #define, #undef and the predefined ones."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.front.lexer import lex
from shadewright.front.options import Options
from shadewright.front.preprocessed import Macro, Preprocessed
from shadewright.front.tokens import COMMA, ELLIPSIS, HASH, HASH_HASH, LEFT_PAREN, NAME, NUMBER, RIGHT_PAREN
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.token import SPACED, SourceFile, Token

if TYPE_CHECKING:
    from mypy_extensions import i64

_BUILT_IN: Final = SourceFile("<built-in>", "")
_RESERVED: Final = ("__LINE__", "__FILE__", "__VERSION__")
_STAGE_MACROS: Final = {
    "vert": "GL_VERTEX_SHADER",
    "tesc": "GL_TESSELLATION_CONTROL_SHADER",
    "tese": "GL_TESSELLATION_EVALUATION_SHADER",
    "geom": "GL_GEOMETRY_SHADER",
    "task": "GL_TASK_SHADER_EXT",
    "mesh": "GL_MESH_SHADER_EXT",
    "frag": "GL_FRAGMENT_SHADER",
    "comp": "GL_COMPUTE_SHADER",
    "rgen": "GL_RAY_GENERATION_SHADER_EXT",
    "rint": "GL_INTERSECTION_SHADER_EXT",
    "rahit": "GL_ANY_HIT_SHADER_EXT",
    "rchit": "GL_CLOSEST_HIT_SHADER_EXT",
    "rmiss": "GL_MISS_SHADER_EXT",
    "rcall": "GL_CALLABLE_SHADER_EXT",
}


@final
class Macros:
    def __init__(self, options: Options, result: Preprocessed, diagnostics: Diagnostics) -> None:
        self.options = options
        self.result = result
        self.diagnostics = diagnostics
        self.glsl = options.lang == "glsl"
        self.table: dict[str, Macro] = {}
        self.lexed = options.lexed
        self.shapes = [0] * 128  # by first letter, a bit for each length of name that is worth looking up
        self.shapes[ord("G")] = -1
        if self.lexed is not None:
            for name in self.lexed.watched:
                self._expect(name)

    def _expect(self, name: str) -> None:
        self.shapes[ord(name[0]) & 127] |= 1 << (len(name) & 31)

    def _enter(self, macro: Macro) -> None:
        self._expect(macro.name.text)
        self.table[macro.name.text] = macro

    def predefine(self) -> None:
        """Call once the version is known."""
        self._constant("__LINE__", "").computed = True
        self._constant("__FILE__", "").computed = True
        if self.glsl:
            self._constant("__VERSION__", str(self.result.version))
            self._constant("GL_SPIRV" if self.options.opengl else "VULKAN", "100")
        else:
            from shadewright.front.hlsl.options import predefined_macros

            self._constant("__COUNTER__", "").computed = True
            for name in ("__has_include", "__has_feature"):
                question = self._constant(name, "")
                question.computed, question.parameters = True, ["x"]
            for name, number in predefined_macros(self.options).items():
                self._constant(name, str(number))
        for name in self.options.undefines:
            self.table.pop(name, None)
        for name, value in self.options.defines.items():
            line = lex("<command line>", f"#define {name} {value}", self.diagnostics)
            macro = self._parse(line)
            if macro is not None:
                self._enter(macro)

    def _constant(self, name: str, value: str) -> Macro:
        body = [Token(NUMBER, value, _BUILT_IN, 0, 0, None)]
        macro = Macro(Token(NAME, name, _BUILT_IN, 0, 0, None), None, body)
        self._enter(macro)
        macro.inert = value != ""
        return macro

    def find(self, name: str) -> Macro | None:
        """GL_ macros come into the table when they are first asked for: there are hundreds."""
        shapes: i64 = self.shapes[ord(name[0]) & 127]
        size: i64 = len(name)
        if not shapes >> (size & 31) & 1:
            return None
        if self.lexed is not None:
            self.lexed.ask(name)
        macro = self.table.get(name)
        if macro is None and ord(name[0]) == 71 and self.glsl and name.startswith("GL_") and self._is_gl_macro(name):
            return self._constant(name, "1")
        return macro

    def _is_gl_macro(self, name: str) -> bool:
        version, profile = self.result.version, self.result.profile
        es = profile == "es"
        if name == "GL_ES":
            return es
        if name == "GL_FRAGMENT_PRECISION_HIGH":
            return es or version >= 130
        if name == "GL_core_profile":
            return not es and version >= 150
        if name == "GL_compatibility_profile":
            return profile == "compatibility" and version >= 150
        if name == _STAGE_MACROS.get(self.options.stage):
            return not es
        from shadewright.front.glsl.extensions import is_supported

        return is_supported(name, es)

    def define(self, line: list[Token]) -> None:
        macro = self._parse(line)
        if macro is None or not self._may_change(macro.name):
            return
        name = macro.name
        if self.lexed is not None:
            self.lexed.ask(name.text)
        old = self.table.get(name.text)
        if old is not None and not _same(old, macro):
            message = f"macro '{name.text}' is defined again, differently; #undef it first"
            report = self.diagnostics.error(name, message) if self.glsl else self.diagnostics.warning(name, message)
            report.note("the earlier definition is here", old.name)
        self._enter(macro)
        self.result.macros.append(macro)

    def undefine(self, name: Token) -> None:
        if self._may_change(name):
            if self.lexed is not None:
                self.lexed.ask(name.text)
            self.table.pop(name.text, None)

    def _may_change(self, name: Token) -> bool:
        text = name.text
        if text == "defined" or (self.glsl and text in _RESERVED):
            self.diagnostics.error(name, f"'{text}' is built in and cannot be defined or undefined")
        elif self.glsl and text.startswith("GL_") and not self._has_spirv_intrinsics():
            self.diagnostics.error(name, f"'{text}': macro names that start with GL_ are reserved")
        else:
            return True
        return False

    def _has_spirv_intrinsics(self) -> bool:
        """That extension exists to let headers define other extensions."""
        return any(d.arguments and d.arguments[0].text == "GL_EXT_spirv_intrinsics" for d in self.result.directives)

    def name_operand(self, line: list[Token]) -> Token | None:
        """The macro name after `#` and the directive's name."""
        if len(line) > 2 and line[2].kind == NAME:
            return line[2]
        self.diagnostics.error(line[min(2, len(line) - 1)], f"#{line[1].text} needs a macro name")
        return None

    def _parse(self, line: list[Token]) -> Macro | None:
        name = self.name_operand(line)
        if name is None:
            return None
        macro = Macro(name, None, line[3:])
        if len(line) > 3 and line[3].kind == LEFT_PAREN and not line[3].flags & SPACED:
            if not self._parse_parameters(macro, line):
                return None
        body = macro.body
        macro.inert = macro.parameters is None
        for token in body:
            if token.kind == NAME:
                macro.inert = False
            elif token.kind == HASH_HASH:
                macro.inert = False
                macro.pastes = True
                if token is body[0] or token is body[-1]:
                    self.diagnostics.error(token, "'##' needs a token on each side")
                    return None
        return macro

    def _parse_parameters(self, macro: Macro, line: list[Token]) -> bool:
        slots: dict[str, int] = {}
        last = len(line) - 1
        i = 4
        while i > last or slots or line[i].kind != RIGHT_PAREN:
            token = line[min(i, last)]
            if i > last or (token.kind != NAME and token.kind != ELLIPSIS):
                self.diagnostics.error(token, "expected the name of a macro parameter")
                return False
            if token.text in slots:
                self.diagnostics.error(token, f"macro parameter '{token.text}' is named twice")
                return False
            slots[token.text if token.kind == NAME else "__VA_ARGS__"] = len(slots)
            if token.kind == NAME and i < last and line[i + 1].kind == ELLIPSIS:
                i += 1
            macro.variadic = line[i].kind == ELLIPSIS
            i += 1
            if i <= last and line[i].kind == RIGHT_PAREN:
                break
            if i > last or line[i].kind != COMMA or macro.variadic:
                self.diagnostics.error(line[min(i, last)], "expected ')' to close the macro's parameters")
                return False
            i += 1
        macro.parameters = list(slots)
        body = line[i + 1 :]
        if macro.variadic and any(token.text == "__VA_OPT__" for token in body):
            short = macro.without_optional = Macro(macro.name, macro.parameters, [])
            body = self._split_optional(body, short.body)
            short.slots = _slots(short.body, slots)
        macro.body = body
        macro.slots = _slots(body, slots)
        for i in range(len(body)):
            if body[i].kind == HASH and (i + 1 == len(body) or macro.slots[i + 1] < 0):
                self.diagnostics.error(body[i], "'#' must be followed by a macro parameter")
                return False
        return True

    def _split_optional(self, body: list[Token], short: list[Token]) -> list[Token]:
        """Returns the body with each __VA_OPT__(...) unwrapped, and fills `short` with the body without them."""
        full: list[Token] = []
        i = 0
        while i < len(body):
            token = body[i]
            i += 1
            if token.text != "__VA_OPT__":
                full.append(token)
                short.append(token)
                continue
            start, depth = i, 0
            while i < len(body) and (depth or (i == start and body[i].kind == LEFT_PAREN)):
                depth += int(body[i].kind == LEFT_PAREN) - int(body[i].kind == RIGHT_PAREN)
                i += 1
            if depth or i == start or (short and short[-1].kind == HASH):
                self.diagnostics.error(token, "expected __VA_OPT__(tokens), with no '#' before it")
                short.clear()
                return []
            full += body[start + 1 : i - 1]
            if short and short[-1].kind == HASH_HASH:
                short.pop()
            elif i < len(body) and body[i].kind == HASH_HASH:
                full.append(body[i])
                i += 1
        return full


def _slots(body: list[Token], parameters: dict[str, int]) -> list[int]:
    return [parameters.get(token.text, -1) if token.kind == NAME else -1 for token in body]


def _same(a: Macro, b: Macro) -> bool:
    return a.parameters == b.parameters and a.variadic == b.variadic and spell(a.body) == spell(b.body)


def spell(tokens: list[Token]) -> str:
    """The tokens' text, with one space wherever there was any."""
    return "".join([" " + token.text if token.flags & SPACED else token.text for token in tokens]).lstrip()
