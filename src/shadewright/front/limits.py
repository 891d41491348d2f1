"""How large a shader may be. Past one of these it is refused, so that time, memory and the stack stay bounded."""

from __future__ import annotations

from shadewright._shim import Final

MAX_NESTING: Final = 200  # of expressions, statements and types
MAX_COMPONENTS: Final = 1 << 28  # numbers in one array
MAX_FIELDS: Final = 100_000  # members of a struct and of the structs in it
MAX_FOLDED: Final = 1 << 22  # numbers in all the constant arrays and structs that one shader makes or compares
MAX_UNROLLED: Final = 1 << 19  # parts of all the arrays and structs that one shader handles one by one
MAX_OVERLOADS: Final = 4096  # of one name
MAX_LOCATIONS: Final = 4096

# What SPIR-V allows, or a round number just below it.
MAX_OPERANDS: Final = 65_000
MAX_GLOBALS: Final = 65_000
MAX_LOCALS: Final = 500_000  # of one function
MAX_MEMBERS: Final = 16_383
MAX_CASES: Final = 16_383
MAX_PARAMETERS: Final = 255
MAX_CONTROL_DEPTH: Final = 1000
