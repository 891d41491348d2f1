"""Recipes: how a built-in function becomes instructions, written in one line of its table row.

FAbs/SAbs                       one instruction on all the arguments; the alternatives are for
                                floats, signed, unsigned and bools, and the last serves the rest
Select(a, y, x)                 operands by parameter name
Bitcast(Not:uvec2(x))           nested, with its result type: a type's name, a parameter's, or
                                    `int<n>` for the first parameter's shape
SPV_AMD_gcn_shader#3            an instruction of an extended set; GLSL.std.450's go by name alone
*FMul                           column by column on matrices
*x   &x   #x   #2               a scalar repeated; a pointer; literal words
3u   1   true   a|b             constants, and the union of two constant masks
@scope   @texel(...)            a helper in lower/helpers.py
ModfStruct(x) -> return, i      where the result, or each member of it, goes
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.spirv.spec import Op, Std450

INSTRUCTION: Final = 0
HELPER: Final = 1
VALUE: Final = 2
REPEATED: Final = 3
POINTER: Final = 4
LITERAL_ARGUMENT: Final = 5
LITERAL: Final = 6
NUMBER: Final = 7
UNION: Final = 8

RETURNED: Final = -1
STD450_SET: Final = "GLSL.std.450"
_PREFIXES: Final = {"*": REPEATED, "&": POINTER, "#": LITERAL_ARGUMENT}


@final
class Recipe:
    def __init__(self, kind: int, name: str = "", number: int = 0) -> None:
        self.kind = kind
        self.name = name  # a helper, an extended set, or a number's type
        self.number = number  # a parameter's index, or the value
        self.ops: list[int] = EMPTY
        self.operands: list[Recipe] = EMPTY
        self.result = ""  # the name that gives a nested instruction its type
        self.by_column = False
        self.is_plain = False  # one instruction whose operands are all arguments, as values
        self.outputs: list[int] = EMPTY  # parameter indices, or RETURNED

    def op_for(self, family: int) -> int:
        return self.ops[family if family < len(self.ops) else -1]


def parse_recipe(text: str, parameters: list[str]) -> Recipe:
    text, _, outputs = text.partition(" -> ")
    recipe = _term(text, parameters)
    if "(" not in text and recipe.kind == INSTRUCTION:
        recipe.operands = [Recipe(VALUE, "", index) for index in range(len(parameters))]
    if outputs:
        recipe.outputs = [RETURNED if name == "return" else parameters.index(name) for name in outputs.split(", ")]
    elif recipe.kind == INSTRUCTION:
        recipe.is_plain = all(operand.kind in (VALUE, REPEATED) for operand in recipe.operands)
    return recipe


def _term(text: str, parameters: list[str]) -> Recipe:
    if text in parameters:
        return Recipe(VALUE, "", parameters.index(text))
    if text[1:] in parameters and text[0] in _PREFIXES:
        return Recipe(_PREFIXES[text[0]], "", parameters.index(text[1:]))
    if text[0] == "#":
        return Recipe(LITERAL, "", int(text[1:], 0))
    if text[0].isdigit():
        return Recipe(NUMBER, "uint" if text[-1] == "u" else "int", int(text.rstrip("u"), 0))
    if text in ("true", "false"):
        return Recipe(NUMBER, "bool", int(text == "true"))
    head, _, inside = text.partition("(")
    if "|" in head:
        recipe = Recipe(UNION)
        recipe.operands = [_term(part, parameters) for part in text.split("|")]
        return recipe
    head, _, result = head.partition(":")
    recipe = Recipe(HELPER, head[1:]) if head[0] == "@" else _instruction(head)
    recipe.result = result
    recipe.operands = [_term(part, parameters) for part in split_list(inside[:-1])]
    return recipe


def _instruction(text: str) -> Recipe:
    recipe = Recipe(INSTRUCTION)
    recipe.by_column = text[0] == "*"
    recipe.name, _, names = text.lstrip("*").rpartition("#")
    if recipe.name:
        recipe.ops = [int(number) for number in names.split("/")]
    else:
        standard = hasattr(Std450, names.partition("/")[0])
        recipe.name = STD450_SET if standard else ""
        recipe.ops = [getattr(Std450 if standard else Op, name) for name in names.split("/")]
    return recipe


def split_list(text: str) -> list[str]:
    """Splits at the commas that are outside parentheses."""
    parts: list[str] = []
    for piece in text.split(", ") if text else []:
        if parts and parts[-1].count("(") != parts[-1].count(")"):
            parts[-1] += ", " + piece
        else:
            parts.append(piece)
    return parts
