"""Random GLSL compute shaders whose every result is defined and an exact integer.

Each invocation folds all that it computes into a hash, and writes that to `results`. Every loop is bounded, every
variable is set before it is read, and no expression depends on the order in which its operands are evaluated.
A line, with the deeper lines under it, can be deleted without breaking any of this: reduction relies on that.
"""

import random
from dataclasses import dataclass, field, replace

GROUPS = (2, 3, 1)  # as spvrun dispatches
INVOCATIONS = 96
PRELUDE = """\
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Results { uint results[96]; };
struct Pair { uint a; ivec2 b; };
struct Nest { int n; Pair pair; uint list[3]; bool flag; };
uint id, hash;
uint trace(uint x) { hash = (hash ^ x) * 16777619u + (hash >> 13); return x; }
"""
MAIN = "void main() { id = gl_LocalInvocationIndex + 16u * (gl_WorkGroupID.x + 2u * gl_WorkGroupID.y); hash = id;"
SCALARS = ["uint", "int", "bool"]
VECTORS = {"ivec2": ("int", 2), "uvec3": ("uint", 3), "uvec4": ("uint", 4), "uvec2": ("uint", 2)}
ARRAYS = {"uint[3]": ("uint", 3), "Pair[2]": ("Pair", 2), "ivec2[2]": ("ivec2", 2)}
STRUCTS = {
    "Pair": {"a": "uint", "b": "ivec2"},
    "Nest": {"n": "int", "pair": "Pair", "list": "uint[3]", "flag": "bool"},
}
TYPES = ["uint"] * 5 + ["int"] * 3 + ["bool", *VECTORS, *ARRAYS, *STRUCTS]
MOST_WORK = 600  # statements that one call may run; the software driver cuts long loops short


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    writable: bool = True
    shared: bool = False  # a global, which any function may change


@dataclass
class Function:
    name: str
    type: str
    parameters: list  # (qualifier, Variable)
    work: int = 0


@dataclass(frozen=True)
class Access:
    """What an expression may touch."""

    readable: tuple
    writable: tuple = ()
    calls: bool = False

    def pure(self):
        return Access(self.readable)

    def without(self, variables):
        keep = [tuple(v for v in side if v not in variables) for side in (self.readable, self.writable)]
        return Access(*keep, self.calls)

    def shared(self):
        return [v for v in self.readable if v.shared]


@dataclass(frozen=True)
class Place:
    """Where a statement stands."""

    function: Function
    variables: list = field(default_factory=list)
    depth: int = 1
    turns: int = 1
    in_loop: bool = False
    breakable: bool = False

    def inner(self, *variables, **changes):
        return replace(self, variables=[*self.variables, *variables], depth=self.depth + 1, **changes)

    def access(self):
        return Access(tuple(self.variables), tuple(v for v in self.variables if v.writable), True)


def members(type):
    """The type of each part, by the text that selects it."""
    if type in STRUCTS:
        return {f".{name}": member for name, member in STRUCTS[type].items()}
    if type in ARRAYS:
        return {f"[{index}]": ARRAYS[type][0] for index in range(ARRAYS[type][1])}
    return {f".{letter}": VECTORS[type][0] for letter in "xyzw"[: VECTORS[type][1]]} if type in VECTORS else {}


def holds(type, wanted):
    swizzles = type in VECTORS and wanted in VECTORS and VECTORS[type][0] == VECTORS[wanted][0]
    if type == wanted or (swizzles and VECTORS[wanted][1] < VECTORS[type][1]):
        return True
    return any(holds(member, wanted) for member in members(type).values())


def scalars_in(text, type):
    parts = members(type)
    return [leaf for step, part in parts.items() for leaf in scalars_in(text + step, part)] if parts else [text]


class Expressions:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions = []
        self.place = None

    def chance(self, probability):
        return self.random.random() < probability

    def literal(self, type):
        if type == "bool":
            return self.random.choice(["true", "false"])
        if type not in SCALARS:
            return f"{type}({', '.join(self.literal(part) for part in members(type).values())})"
        number = self.random.choice([0, 1, 1, 2, 3, 5, 7, 31, self.random.randrange(1000), 0x7FFFFFFF])
        if type == "uint":
            return f"{self.random.choice([number] * 7 + [0xFFFFFFFF - number])}u"
        return f"(-{number})" if self.chance(0.25) else str(number)

    def operands(self, types, access, depth):
        """Operands whose order is not defined: at most one has effects, on what the others cannot see."""
        changed = [v for v in access.writable if self.chance(0.3)]
        calls = access.calls and self.chance(0.6)
        others = access.without(changed + (access.shared() if calls else [])).pure()
        special = self.random.randrange(len(types))
        return [
            self.value(type, Access(access.readable, tuple(changed), calls) if at == special else others, depth - 1)
            for at, type in enumerate(types)
        ]

    def part(self, variable, type, access, depth):
        """A way into `variable` that has the type. `access` is for its one index that varies."""
        text, current, varied = variable.name, variable.type, False
        while current != type:
            if current in VECTORS and type in VECTORS:
                return f"{text}.{''.join(self.random.sample('xyzw'[: VECTORS[current][1]], VECTORS[type][1]))}"
            parts = members(current)
            step = self.random.choice([step for step, part in parts.items() if holds(part, type)])
            if current not in STRUCTS and depth > 0 and not varied and self.chance(0.3):
                text, varied = f"{text}[{self.value('uint', access, depth - 1)} % {len(parts)}u]", True
            else:
                text += step
            current = parts[step]
        return text

    def pick(self, variables, type):
        fitting = [v for v in variables if holds(v.type, type)]
        return self.random.choice(fitting[-8:] if self.chance(0.5) else fitting) if fitting else None

    def value(self, type, access, depth):
        kinds = [self.read, self.computed, self.computed, self.computed, self.choice, self.call, self.effect]
        text = self.random.choice(kinds)(type, access, depth) if depth > 0 else None
        if not text and type == "bool" and self.chance(0.6):
            text = f"({self.value('uint', access, 0)} % {self.random.randint(2, 5)}u == 1u)"
        return text or (self.chance(0.85) and self.read(type, access, 0)) or self.literal(type)

    def read(self, type, access, depth):
        variable = self.pick(access.readable, type)
        return variable and self.part(variable, type, access.pure(), depth)

    def choice(self, type, access, depth):
        if type in ARRAYS:
            return None
        return "({} ? {} : {})".format(*(self.value(each, access, depth - 1) for each in ("bool", type, type)))

    def computed(self, type, access, depth):
        if type in ARRAYS or type in STRUCTS or (type in VECTORS and self.chance(0.4)):
            return f"{type}({', '.join(self.operands(list(members(type).values()), access, depth))})"
        if type == "bool" and self.chance(0.4):
            operator = self.random.choice([" && ", " || "])
            return f"({operator.join(self.value('bool', access, depth - 1) for _ in range(2))})"
        pattern, types = self.random.choice(self.patterns(type))
        return pattern.format(*self.operands(types, access, depth))

    def patterns(self, type):
        two = [type, type]
        if type == "bool":
            number, whole = self.random.choice(["uint", "int"]), self.random.choice([*VECTORS, *STRUCTS])
            return [(f"({{}} {operator} {{}})", [number] * 2) for operator in ("<", "<=", ">", ">=", "==", "!=")] + [
                ("(({} & 1u) == 0u)", ["uint"]),
                ("(({} % 3u) != 0u)", ["uint"]),
                ("(!{})", ["bool"]),
                ("({} ^^ {})", two),
                ("({} == {})", [whole] * 2),
                ("any(lessThan({}, {}))", ["uvec3"] * 2),
                ("all(notEqual({}, {}))", ["ivec2"] * 2),
            ]
        scalar = VECTORS.get(type, (type,))[0]
        u = "u" if scalar == "uint" else ""
        patterns = [(f"({{}} {operator} {{}})", two) for operator in "++--*&|^"] + [
            ("(~{})", [type]),
            ("(-{})", [type]),
            ("({} * {})", [type, scalar]),
            ("({} << ({} & 31u))", [type, "uint"]),
            ("({} >> ({} & 31u))", [type, "uint"]),
            (f"({{}} / (({{}} & 7{u}) + 1{u}))", two),
            (f"(({{}} & 65535{u}) % (({{}} & 7{u}) + 1{u}))", two),
            ("min({}, {})", two),
            ("max({}, {})", two),
            (f"clamp({{}}, 2{u}, 900{u})", [type]),
        ]
        if type in SCALARS:
            patterns += [(f"{type}({{}})", [other]) for other in SCALARS if other != type] * 2
            patterns += [
                (f"{type}(bitCount({{}}))", ["uint"]),
                (f"{type}(float({{}} & 255u) * 0.5 - floor(float({{}} & 63u) * 0.25) + 16.0)", ["uint", "uint"]),
                (f"{type}(dot(mat2(vec4({{}} & 7u)) * vec2({{}} & 7), vec2(1.0, 3.0)))", ["uvec4", "ivec2"]),
            ]
        return patterns

    def effect(self, type, access, depth):
        if type == "uint" and access.calls and self.chance(0.5):
            return f"trace({self.value(type, access, depth - 1)})"
        text = self.assignment(type, access, depth) if type not in ARRAYS else None
        return text and f"({text})"

    def assignment(self, type, access, depth):
        variable = self.pick(access.writable, type)
        if variable is None:
            return None
        rest = replace(access.without([variable]), calls=access.calls and not variable.shared)
        numeric = type != "bool" and type not in ARRAYS and type not in STRUCTS
        if numeric and self.chance(0.2):
            return self.random.choice(["{}++", "{}--", "++{}", "--{}"]).format(self.part(variable, type, rest, depth))
        operator = self.random.choice(["=", "=", "+=", "-=", "*=", "^=", "|="]) if numeric else "="
        if self.chance(0.3):
            target = self.part(variable, type, rest, depth)
            return f"{target} {operator} {self.value(type, Access((variable,)), depth - 1)}"
        target = self.part(variable, type, Access((variable,)), depth)
        return f"{target} {operator} {self.value(type, replace(rest, readable=access.readable), depth - 1)}"

    def call(self, type, access, depth):
        """Each argument has variables of its own, and all may call: calls in arguments run from left to right."""
        caller, turns = self.place.function, self.place.turns
        fitting = [f for f in self.functions if type in (f.type, None) and caller.work + turns * f.work < MOST_WORK]
        if not access.calls or not fitting:
            return None
        function = self.random.choice(fitting)
        nested = self.chance(0.6)
        free = access.without(access.shared()) if nested else replace(access, calls=False)
        targets = {}
        for qualifier, parameter in function.parameters:
            if "out" in qualifier:
                targets[parameter] = self.pick(free.writable, parameter.type)
                if targets[parameter] is None:
                    return None
                free = free.without([targets[parameter]])
        owners = {v: self.random.randrange(len(function.parameters) + 3) for v in free.writable}
        arguments = []
        for at, (_, parameter) in enumerate(function.parameters):
            own = free.without([v for v, owner in owners.items() if owner != at and owner < len(function.parameters)])
            own = replace(own, writable=tuple(v for v in own.writable if owners[v] == at))
            if parameter in targets:
                arguments.append(self.part(targets[parameter], parameter.type, own, depth))
            else:
                arguments.append(self.value(parameter.type, own, depth - 1))
        caller.work += turns * function.work
        return f"{function.name}({', '.join(arguments)})"


class Program(Expressions):
    def __init__(self, seed):
        super().__init__(seed)
        self.lines = []
        self.names = 0
        self.left = 0  # statements still to write in this function

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def say(self, place, text):
        self.lines.append("    " * place.depth + text)

    def expression(self, type, place, depth=None):
        self.place = place
        return self.value(type, place.access(), self.random.randrange(4) if depth is None else depth)

    def text(self):
        shared = [Variable(self.name("g"), self.random.choice(TYPES), shared=True) for _ in range(2)]
        self.lines += [f"{v.type} {v.name} = {self.literal(v.type)};" for v in shared]
        start = "".join(f" {v.name} = {self.spread(v.type)};" for v in shared if self.chance(0.7))
        shared += [Variable("TABLE", "uint[3]", writable=False), Variable("id", "uint", writable=False)]
        self.lines.append(f"const uint[3] TABLE = {self.literal('uint[3]')};")
        for _ in range(self.random.randint(1, 4)):
            self.function(shared)
        place = Place(Function("main", "void", []), shared)
        self.lines.append(MAIN + start)
        for type in ("uint", "int", self.random.choice(TYPES), self.random.choice(TYPES)):
            place.variables.append(Variable(self.name("v"), type))
            self.say(place, f"{type} {place.variables[-1].name} = {self.spread(type)};")
        self.left = 16
        self.statements(place, 8)
        for function in self.functions:
            self.call_once(place, function)
        for variable in place.variables:
            self.observe(place, variable)
        self.lines.append("results[id] = hash; }")
        return PRELUDE + "\n".join(self.lines) + "\n"

    def spread(self, type):
        """A value that differs between invocations."""
        if type in SCALARS:
            return f"{type}(id * {self.random.randrange(1, 99)}u % {self.random.choice([2, 5, 13, 97])}u)"
        return f"{type}({', '.join(self.spread(part) for part in members(type).values())})"

    def call_once(self, place, function):
        arguments = [Variable(self.name("v"), parameter.type) for _, parameter in function.parameters]
        self.say(place, "{ " + " ".join(f"{v.type} {v.name} = {self.spread(v.type)};" for v in arguments))
        call = f"{function.name}({', '.join(v.name for v in arguments)});"
        if function.type != "void":
            arguments.append(Variable(self.name("v"), function.type))
            call = f"{function.type} {arguments[-1].name} = {call}"
        self.say(place.inner(), call)
        for variable in arguments:
            self.observe(place.inner(), variable)
        self.say(place, "}")

    def function(self, shared):
        function = Function(self.name("f"), self.random.choice([*TYPES, "void", "void", "bool", "bool"]), [])
        for _ in range(self.random.randint(1, 3)):
            qualifier = self.random.choice(["in", "in", "const", "out", "inout", "inout"])
            parameter = Variable(self.name("p"), self.random.choice(TYPES), qualifier != "const")
            function.parameters.append((qualifier, parameter))
        heading = ", ".join(f"{qualifier} {v.type} {v.name}" for qualifier, v in function.parameters)
        first = [f" {v.name} = {self.literal(v.type)};" for qualifier, v in function.parameters if qualifier == "out"]
        self.lines.append(f"{function.type} {function.name}({heading}) {{{''.join(first)}")
        place = Place(function, shared + [v for _, v in function.parameters])
        self.left = 10
        self.statements(place, self.random.randint(1, 5))
        self.lines.append(f"{self.returning(place)} }}")
        self.functions.append(function)

    def statements(self, place, count):
        simple = [self.declare, self.assign, self.assign, self.invoke, self.look, self.jump]
        nesting = [self.branch, self.branch, self.loop, self.loop, self.switch]
        for _ in range(count):
            self.left -= 1
            self.place = place
            place.function.work += place.turns
            self.random.choice(simple + nesting if self.left > 0 and place.depth < 5 else simple)(place)

    def body(self, place, jumps=0.25):
        self.statements(place, self.random.randint(1, 3))
        if self.chance(jumps):
            self.say(place, self.leaving(place))

    def declare(self, place):
        variable = Variable(self.name("v"), self.random.choice(TYPES))
        self.say(place, f"{variable.type} {variable.name} = {self.expression(variable.type, place)};")
        place.variables.append(variable)

    def assign(self, place):
        self.say(place, f"{self.assignment(self.random.choice(TYPES), place.access(), 3) or 'trace(3u)'};")

    def invoke(self, place):
        self.say(place, f"{self.call(None, place.access(), 2) or 'trace(5u)'};")

    def look(self, place):
        self.observe(place, self.random.choice(place.variables[-6:]))

    def observe(self, place, variable):
        leaves = scalars_in(variable.name, variable.type)
        self.say(place, f"trace({' + '.join(f'uint({leaf}) * {2 * at + 1}u' for at, leaf in enumerate(leaves))});")

    def returning(self, place):
        if place.function.name == "main":
            return "if (id % 4u == 1u) { results[id] = hash; return; }"
        return "return;" if place.function.type == "void" else f"return {self.expression(place.function.type, place)};"

    def leaving(self, place):
        return self.random.choice(["break;"] * 2 * place.breakable + ["continue;"] * 2 * place.in_loop + [""]) or (
            self.returning(place)
        )

    def jump(self, place):
        self.say(place, f"if ({self.expression('bool', place, 2)}) {{ {self.leaving(place)} }}")

    def branch(self, place):
        self.say(place, f"if ({self.expression('bool', place, 2)}) {{")
        self.body(place.inner())
        while self.chance(0.45):
            chained = self.chance(0.3)
            self.say(place, f"}} else if ({self.expression('bool', place)}) {{" if chained else "} else {")
            self.body(place.inner())
            if not chained:
                break
        self.say(place, "}")

    def loop(self, place):
        turns = self.random.randint(1, 4)
        if place.turns * turns > 24:
            return self.assign(place)
        i = self.name("i")
        inside = place.inner(Variable(i, "int", False), turns=place.turns * turns, in_loop=True, breakable=True)
        test = f" && {self.expression('bool', inside)}" if self.chance(0.3) else ""
        step = f", {self.expression('uint', inside, 2)}" if self.chance(0.3) else ""
        start = f"int({self.expression('uint', place, 1)} & 1u)" if self.chance(0.2) else "0"
        hint = self.random.choice(["", "", "[[unroll]] "])
        opening, closing = self.random.choice(
            [
                (f"{hint}for (int {i} = {start}; {i} < {turns}{test}; {i}++{step}) {{", "}"),
                (f"{hint}for (int {i} = {turns}; {i} > {start if start == '0' else 1}; --{i}{step}) {{", "}"),
                (f"{{ int {i} = {start}; {hint}while ({i}++ < {turns}{test}) {{", "} }"),
                (f"{{ int {i} = {start}; {hint}do {{", f"}} while (++{i} < {turns}{test}); }}"),
                (f"{{ int {i} = {start}; do {{", "} while (false); }"),
                (f"{hint}for (int {i} = 0;; {i}++) {{ if ({i} >= {turns}) break;", "}"),
            ]
        )
        self.say(place, opening)
        self.body(inside, 0.1)
        self.say(place, closing)

    def switch(self, place):
        labels = [f"case {value}:" for value in self.random.sample(range(-1, 4), self.random.randint(1, 4))]
        if self.chance(0.7):
            labels.insert(self.random.randint(0, len(labels)), "default:")
        self.say(place, f"switch (({self.expression('int', place, 2)} & 3) - {self.random.randrange(2)}) {{")
        while labels:
            together = [labels.pop(0) for _ in range(min(len(labels), self.random.choice([1, 1, 1, 2])))]
            inside = place.inner(breakable=True)
            self.say(inside, " ".join(together) + " {")
            self.body(inside.inner(), 0.2)
            self.say(inside, "} break;" if self.chance(0.6) else "}")
        self.say(place, "}")


def generate(seed):
    return Program(seed).text()
