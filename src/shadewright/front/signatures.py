"""Generic signatures of built-in functions. A row of a table reads

    T<n> (T<n> x, out I<n> exponent); f; 400 es310; FrexpStruct(x) -> return, exponent

that is: the signature; the bases that T may be; when the row exists; its recipe.

`I` and `U` are the integers as wide as T. `<n>` is any size, `<v>` any but 1, `<c,r>` a matrix (`<c>` and `<r>` its
row and column). `any` takes the argument's own type, `name*` any type of that family, `=x` the type of parameter x,
and `...` any further arguments. A parameter is `out`, `inout`, `const`, or `ref` for the memory itself.
A result follows the arguments' precision if its base is T and it is not marked `highp`.
"""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.front import types
from shadewright.front.recipes import Recipe, parse_recipe, split_list
from shadewright.front.symbols import CONSTANT, IN, IN_PLACE, INOUT, OUT, Function, parameter
from shadewright.front.syntax import Expr
from shadewright.front.types import ERROR, HIGH, MATRIX, NO_BASE, WIDTHS, Type, integer_base, numeric
from shadewright.spirv.spec import Op

if TYPE_CHECKING:
    from collections.abc import Callable

_BASE_SETS: Final = {
    "f": [types.F32, types.F64, types.F16],
    "i": [types.I32, types.I64, types.I16, types.I8],
    "u": [types.U32, types.U64, types.U16, types.U8],
}
_MODES: Final = {"out": OUT, "inout": INOUT, "const": CONSTANT, "ref": IN_PLACE}
_SIZE_NAMES: Final = {"n": -1, "v": -2, "c": -3, "r": -4}


@final
class Pattern:
    def __init__(self, text: str, type_named: Callable[[str], Type]) -> None:
        self.text = text
        self.is_wild = text in ("any", "...") or text[-1] == "*" or text[0] == "="
        self.word, _, sizes = text.rstrip(">").partition("<")
        self.is_generic = self.word in ("T", "I", "U")
        self.type = ERROR if self.is_wild or self.is_generic else type_named(self.word)
        counts = [_SIZE_NAMES.get(size) or int(size) for size in sizes.split(",")] if sizes else [1]
        self.rows = counts[-1]  # a count, or one of _SIZE_NAMES
        self.columns = counts[0] if len(counts) > 1 else 1

    def instantiate(self, base: int, sizes: list[int]) -> Type:
        if self.word == "I" or self.word == "U":
            base = integer_base(WIDTHS[base], self.word == "I")
        elif not self.is_generic:
            if self.rows == 1:
                return self.type
            base = self.type.base
        rows, columns = self.rows, self.columns
        return numeric(base, sizes[rows] if rows < 0 else rows, sizes[columns] if columns < 0 else columns)


@final
class Row:
    def __init__(self, name: str, text: str, type_named: Callable[[str], Type]) -> None:
        signature, bases, self.requires, self.recipe_text = [field.strip() for field in text.split(";")]
        result, _, parameters = signature[:-1].partition(" (")
        self.name = name
        self.signature = signature
        self.result = Pattern(result.removeprefix("highp "), type_named)
        self.follows_precision = result[0] == "T"
        self.bases = [b for word in bases.split() for b in _BASE_SETS.get(word) or [type_named(word).base]] or [NO_BASE]
        declared = [words.split() for words in split_list(parameters)]
        self.modes = [_MODES[words[0]] if len(words) == 3 else IN for words in declared]
        self.patterns = [Pattern(words[-2], type_named) for words in declared]
        self.names = [words[-1] for words in declared]
        self.is_variadic = "..." in parameters
        self.is_wild = any(pattern.is_wild for pattern in self.patterns)
        self.first_generic = ([index for index, pattern in enumerate(self.patterns) if pattern.word == "T"] + [-1])[0]
        self.recipe: Recipe | None = None
        self.instances: dict[int, Function] = {}

    def natural(self, arguments: list[Expr]) -> Function | None:
        """The overload whose T is that of the first generic argument: the only one that could match exactly."""
        if not self.takes(len(arguments)):
            return None
        base = arguments[self.first_generic].type.base if self.first_generic >= 0 else self.bases[0]
        for allowed in self.bases:
            if allowed == base:
                return self.overload(base, arguments)
        return None

    def takes(self, count: int) -> bool:
        return count == len(self.patterns) or (self.is_variadic and count >= len(self.patterns) - 1)

    def overload(self, base: int, arguments: list[Expr]) -> Function | None:
        """The overload for one T, with sizes taken from the arguments."""
        n = v = c = r = 0
        cooperative: Type | None = None
        for index in range(min(len(self.patterns), len(arguments)) - 1, -1, -1):
            pattern = self.patterns[index]
            if pattern.rows >= 0:
                continue
            given = arguments[index].type
            if given.op == Op.TypeVectorIdEXT and pattern.rows >= -2:
                cooperative = given
            elif given.kind > MATRIX or (pattern.rows != -1 and given.rows == 1):
                return None
            elif (pattern.columns != 1) != (given.kind == MATRIX) or (pattern.rows < -2 and given.rows > 4):
                return None
            c = given.columns if pattern.columns == -3 else given.rows if pattern.rows == -3 else c
            r = given.rows if pattern.rows == -4 else given.columns if pattern.columns == -4 else r
            v = given.rows if pattern.rows == -2 else v
            n = given.rows if pattern.rows == -1 else n
        if self.is_wild or cooperative is not None:
            return self.build(base, [r, c, v, n], arguments, cooperative)
        key = (((n + v) * 8 + c) * 8 + r) * 16 + base
        function = self.instances.get(key)
        if function is None:
            function = self.build(base, [r, c, v, n], arguments, None)
            if function is not None:
                self.instances[key] = function
        return function

    def build(self, base: int, sizes: list[int], arguments: list[Expr], cooperative: Type | None) -> Function | None:
        found: list[Type] = []
        positions = [min(index, len(self.patterns) - 1) for index in range(len(arguments))]
        for pattern in [self.patterns[position] for position in positions] + [self.result]:
            if pattern.text[0] == "=":
                found.append(found[self.names.index(pattern.text[1:])])
            elif pattern.is_wild:
                found.append(arguments[len(found)].type)
                if pattern.text[-1] == "*" and found[-1].name.partition("<")[0] != pattern.text[:-1]:
                    return None
            elif cooperative is not None and -2 <= pattern.rows < 0:
                found.append(types.cooperative_with_base(cooperative, pattern.instantiate(base, [1, 1, 1, 1]).base))
            else:
                found.append(pattern.instantiate(base, sizes))
        parameters = [parameter(self.names[at], found[index], self.modes[at]) for index, at in enumerate(positions)]
        function = Function(self.name, None, found[-1], parameters)
        if self.recipe is None:
            self.recipe = parse_recipe(self.recipe_text, self.names)
        function.recipe = self.recipe
        function.generic_base = base
        function.requires = self.requires
        if not self.follows_precision:
            function.precision = HIGH
        return function
