"""What checking a GLSL file keeps track of, beyond scopes."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front.check.checker import Checker
from shadewright.front.glsl.features import Features
from shadewright.front.glsl.parser import GlslParser
from shadewright.front.glsl.tables.words import JUMPS, QUALIFIERS, RESERVED
from shadewright.front.glsl.type_names import TYPE_NAMES, requirements_of
from shadewright.front.lexer import lex
from shadewright.front.options import STAGES, Options
from shadewright.front.packing import STD140, STD430, Packing
from shadewright.front.preprocessed import Preprocessed
from shadewright.front.symbols import Function, Program, Variable
from shadewright.front.tokens import END
from shadewright.front.types import Type
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.token import Token
from shadewright.spirv.spec import SourceLanguage

_SPECIAL_WORDS: Final = {*RESERVED, *QUALIFIERS, *JUMPS, *TYPE_NAMES}


class Context(Checker):
    def __init__(self, source: Preprocessed, options: Options, diagnostics: Diagnostics) -> None:
        super().__init__(Program(STAGES[options.stage], options.entry, options.spirv_version), diagnostics)
        self.source = source
        self.options = options
        self.features = Features(source, options, diagnostics)
        self.es = self.features.es
        self.version = source.version
        self.stage = options.stage
        self.swizzle_sets = ["xyzw", "rgba", "stpq"]
        self.program.opengl = options.opengl
        self.program.keep_variables = options.debug
        self.program.language = SourceLanguage.ESSL if self.es else SourceLanguage.GLSL
        self.program.language_version = source.version
        # OpenGL gives precision qualifiers no meaning, so they must not lower the precision of its shaders.
        self.honours_precision = self.es or (source.version >= 420 and not options.opengl)
        self.has_default_precisions = self.es
        self.functions: list[Function] = []
        self.loose_uniforms: list[Variable] = []  # Vulkan wants them in a block
        self.heap_strides: dict[Variable, int] = {}  # of the arrays that view a descriptor heap
        self.counter_blocks: dict[int, Variable] = {}
        self.counter_offsets: dict[int, int] = {}  # the next one, by binding
        self.per_vertex_arrays: list[Variable] = []  # whose length a layout qualifier gives
        self.block_names: set[str] = set()
        self.builtin_blocks: dict[str, Variable] = {}
        self.open_references: set[Type] = set()  # declared, but not defined yet
        self.default_packings: dict[str, Packing] = {"uniform": STD140, "buffer": STD430, "shared": STD430}
        self.default_layout: dict[str, int] = {}  # of xfb_buffer and stream
        self.xfb_strides: dict[int, int] = {}
        self.workgroup: dict[str, int] = {}  # local_size_x and its kin
        self.constant_ids: set[int] = set()
        self.has_write_only = False  # some block member is
        self.interlock_calls: list[str] = EMPTY
        self.all_invariant = False

    def parser_for(self, text: str) -> GlslParser:
        """For the built-ins that are defined in GLSL."""
        tokens = lex("<built-in>", text, self.diagnostics)
        return GlslParser([*tokens, Token(END, "", tokens[-1].file, tokens[-1].offset, 0, None)], self.features)

    def check_new_name(self, token: Token) -> None:
        name = token.text
        if len(name) > 1 and not self.features.trusting:
            if name.startswith("gl_") and not self.features.allows("EXT_spirv_intrinsics"):
                self.error(token, f"'{name}' cannot be declared: names that start with 'gl_' are reserved")
            elif name in _SPECIAL_WORDS and self.is_reserved(name):
                self.error(token, f"'{name}' is a reserved word, so it cannot be a name")

    def is_reserved(self, name: str) -> bool:
        features = self.features
        if name in RESERVED and features.allows(RESERVED[name]):
            return True
        if name in QUALIFIERS:
            return name != "patch" and features.in_language(QUALIFIERS[name][1])
        if name in JUMPS:
            return features.in_language(JUMPS[name][0])
        requirements = requirements_of(name)
        return requirements is not None and all(features.in_language(requirement) for requirement in requirements)
