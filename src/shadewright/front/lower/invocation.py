"""One call of a built-in function, with its arguments evaluated."""

from __future__ import annotations

from shadewright._shim import final
from shadewright.front.lower.emitter import Emitter
from shadewright.front.lower.memory import Place, load
from shadewright.front.symbols import Function
from shadewright.front.syntax import Call, Expr
from shadewright.spirv.graph import Inst


@final
class Invocation:
    def __init__(self, emitter: Emitter, call: Call, function: Function, places: list[Place]) -> None:
        self.emitter = emitter
        self.call = call
        self.function = function
        self.places = places  # one for each argument; most are only values

    def find(self, name: str) -> int:
        """The index of a parameter, or -1."""
        for index, parameter in enumerate(self.function.parameters):
            if parameter.name == name:
                return index
        return -1

    def value(self, index: int) -> Inst:
        return load(self.emitter, self.places[index])

    def named(self, name: str) -> Inst | None:
        index = self.find(name)
        return self.value(index) if index >= 0 else None

    def argument(self, index: int) -> Expr:
        return self.call.arguments[index]

    def integer(self, index: int) -> int:
        argument = self.argument(index)
        if argument.value is None:
            name = self.function.parameters[index].name
            raise self.emitter.error(
                f"'{name}' of '{self.function.name}' must be a constant that cannot be specialised"
            )
        return int(argument.value[0])


@final
class Operands:
    """Of an instruction that is being put together."""

    def __init__(self) -> None:
        self.args: list[Inst] = []
        self.words: list[int] = []
