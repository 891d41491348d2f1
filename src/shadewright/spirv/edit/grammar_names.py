"""Empty base classes. grammar_names.pyi, which is generated, tells editors of the names that their heirs answer to."""


class OperandNames:
    __slots__ = ()


class Opcodes:
    pass


class Std450Instructions:
    pass
