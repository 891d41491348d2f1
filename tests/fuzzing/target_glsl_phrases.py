"""Short GLSL shaders put together from the compiler's tables, so that rare words meet. Mutation seldom does that."""

import re

from fuzzing import target_glsl
from shadewright.front.glsl.builtin_functions import _all_rows, function_names
from shadewright.front.glsl.extensions import is_supported
from shadewright.front.glsl.tables import type_names, variables, words
from shadewright.front.glsl.tables.textures import TEXTURE_FUNCTIONS
from shadewright.front.glsl.textures import texture_rows
from shadewright.front.glsl.type_names import plain_type, requirements_of, spell
from shadewright.front.options import STAGES

run = target_glsl.run

COMMON = "float int uint bool vec2 vec3 vec4 ivec2 uvec4 bvec3 mat2 mat3x2 double dvec3 S R".split()
NUMERIC = [*type_names.NUMERIC]
HANDLES = [*type_names.HANDLES, "sampler2D", "image2D", "uimage2D", "texture2D", "subpassInput", "H"]
SIZED = {
    **{
        f"coopmat<{of}, 3, 16, {n}, {use}>": "KHR_cooperative_matrix"
        for of in ("float", "int")
        for n in (8, 16)
        for use in (0, 1, 2)
    },
    **{f"coopvecNV<{of}, 4>": "NV_cooperative_vector" for of in ("float", "uint")},
    **{f"vector<{of}, {n}>": "EXT_long_vector" for of in ("float", "int", "bool") for n in (1, 6)},
    "fcoopmatNV<32, 3, 8, 8>": "NV_cooperative_matrix",
    "tensorLayoutNV<2>": "NV_cooperative_matrix2",
    "tensorViewNV<2>": "NV_cooperative_matrix2",
}
FUNCTIONS = sorted(set(function_names()))
LAYOUTS = {name: (row[3], row[2]) for name, row in words.LAYOUTS.items()}
LAYOUTS |= {key.split()[1]: (row[0], row[2]) for key, row in words.MODES.items()}
LAYOUTS |= dict.fromkeys(["rgba8", "r32ui", "r32f"], ("", False))
MODES = {
    "geom": "layout(triangles) in; layout(points, max_vertices = 3) out;",
    "tesc": "layout(vertices = 3) out;",
    "tese": "layout(triangles) in;",
    "mesh": "layout(triangles, max_vertices = 3, max_primitives = 3) out;",
}
OPERATORS = "+ - * / % << >> & | ^ == != < >= && || ^^ ,".split()


class Shader:
    def __init__(self, rng):
        self.rng = rng
        self.stage = rng.choice(["frag", "frag", "vert", "comp", rng.choice([*STAGES])])
        self.extensions = {"EXT_shader_explicit_arithmetic_types": None} if rng.random() < 0.5 else {}
        self.globals = ["struct S { float a; ivec2 b[2]; }; struct H { sampler2D s; float f; };"]
        self.body = []
        self.count = 0

    def text(self):
        self.need({"m": "EXT_mesh_shader", "r": "EXT_ray_tracing"}.get(self.stage.replace("task", "m")[0], ""))
        version = self.rng.choice(["460"] * 8 + ["320 es", "450 compatibility"])
        head = [f"// {self.stage}", f"#version {version}", *[f"#extension GL_{e} : enable" for e in self.extensions]]
        lines = [*head, MODES.get(self.stage, ""), "precision highp float;", *self.globals]
        return "\n".join([*lines, "void main() {", *self.body, "}"])

    def need(self, requirement, chooses_stage=False):
        versions, _, stages = requirement.partition("@")
        if stages and chooses_stage and self.stage not in stages.split(",") and self.rng.random() < 0.9:
            self.stage = self.rng.choice(stages.split(","))
        if versions.split():
            terms = self.rng.choice(versions.split()).split("+")
            self.extensions |= dict.fromkeys(term for term in terms if is_supported(f"GL_{term}", False))

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def type(self, *more):
        return self.rng.choice(self.rng.choice([*[COMMON, COMMON, NUMERIC, *more] * 4, [*SIZED]]))

    def usable(self, type):
        self.need(SIZED.get(type.partition("[")[0], ""))
        if type[0] == "R" and "EXT_buffer_reference2" not in self.extensions:
            self.need("EXT_buffer_reference2")
            self.globals.insert(0, "layout(buffer_reference) buffer R { vec3 x; };")
        for requirement in requirements_of(type.partition("[")[0]) or []:
            self.need(requirement)
        return type

    def operand(self, type, kinds="local constant specialised buffer uniform input shared element"):
        """Declares something of this type, and returns an expression for it."""
        name, rng = self.name(), self.rng
        kind = rng.choice(kinds.split())
        if self.usable(type).partition("[")[0] not in (*NUMERIC, "S", "R") and "<" not in type:
            is_local = type.startswith(("rayQuery", "hitObject", "gl_"))
            format = {"im": "r32f", "ii": "r32i", "ui": "r32ui", "i6": "r64i", "u6": "r64ui"}.get(type[:2])
            layout = f"layout({format}) " if format and "image" in type else ""
            layout = "layout(input_attachment_index = 0) " if "subpass" in type else layout
            size, index = rng.choice([("", ""), ("[2]", "[1]")])
            self.globals.append(f"{'' if is_local else layout + 'uniform'} {type} {name}{size};")
            return name + index
        if kind in ("constant", "specialised") and type in NUMERIC:
            if kind == "constant":
                return f"{type}({rng.choice([0, 1, 1, 2, 3, 4, -1, 64])})"
            self.globals.append(f"layout(constant_id = {self.count}) const {rng.choice(COMMON[:4])} {name} = 1;")
            self.globals[-1] = re.sub(r"(\w+) (\w+) = 1;", r"\1 \2 = \1(1);", self.globals[-1])
            return f"{type}({name})"
        if kind in ("buffer", "uniform"):
            self.globals.append(f"{kind} B{name} {{ {type} {name}; }};")
        elif kind == "input" and self.stage == "frag" and type[0] != "b":
            self.globals.append(f"{'' if re.match('vec|f', type) else 'flat'} in {type} {name};")
        elif kind == "shared" and self.stage == "comp":
            self.globals.append(f"shared {type} {name};")
        elif kind == "element":
            self.globals.append(f"{type} {name}[3];")
            return f"{name}[{self.operand('int', 'local specialised')}]"
        else:
            self.body.append(f"{type} {name};")
        return name

    def call(self):
        name, rng = self.rng.choice(FUNCTIONS + [*TEXTURE_FUNCTIONS]), self.rng
        rows = _all_rows(name, [])
        for _ in range(20 if name in TEXTURE_FUNCTIONS else 0):
            image = rng.choice([*type_names.IMAGES])
            if rows := texture_rows(name, plain_type(image)):
                self.need(TEXTURE_FUNCTIONS[name][2], True)
                break
        if not rows:
            return
        row = rng.choice(rows)
        self.need(row.requires, True)
        base, sizes = (
            rng.choice(row.bases),
            [rng.randint(2, 4), rng.randint(2, 4), rng.randint(2, 4), rng.randint(1, 4)],
        )
        arguments = []
        for pattern, mode in zip(row.patterns, row.modes, strict=True):
            type = self.type() if pattern.is_wild else spell(pattern.instantiate(base, sizes))
            if pattern.text.endswith("*"):
                type = rng.choice([sized for sized in SIZED if pattern.text[:-1] + "<" in sized] or [pattern.text[:-1]])
            elif pattern.is_wild:
                type = rng.choice(["uint", type, type + "[4]", "float[4]"])
            kinds = ["", "constant constant specialised", "buffer shared input element", "local buffer element"]
            arguments.append(self.operand(type, *kinds[min(mode, 3)].splitlines()))
        self.body.append(f"{name}({', '.join(arguments)});")

    def expression(self, type, depth):
        rng = self.rng
        if not depth:
            return self.operand(type, *rng.choice([[], ["constant specialised"]]))
        first = self.expression(type, depth - 1)
        forms = [
            lambda: f"({first} {rng.choice(OPERATORS)} {self.expression(rng.choice([type, self.type()]), depth - 1)})",
            lambda: f"({self.operand(type, 'local buffer')} {rng.choice(OPERATORS[:10] + [''] * 4)}= {first})",
            lambda: f"{rng.choice('-+!~')}({first})",
            lambda: f"{self.usable(self.type())}({first})",
            lambda: f"{self.usable(self.type())}({first}, {self.expression(self.type(), 0)})",
            lambda: f"({self.expression('bool', 0)} ? {first} : {self.expression(type, 0)})",
            lambda: first + rng.choice([".x", ".yx", ".xxx", "[1]", ".length()", "++", f"[{self.operand('int')}]"]),
        ]
        return rng.choice(forms)()

    def computation(self):
        rng = self.rng
        type = self.usable(self.type()) + rng.choice(["", "", "", "[2]"])
        value, target = self.expression(type, rng.randint(1, 2)), self.usable(self.type())
        uses = [f"{value};", f"const {type} c = {value};", f"const {target} c = {target}({value});"]
        use = rng.choice([*uses, f"float c[int({value})];", f"switch ({value}) {{ case 1: break; }}"])
        if " c" in use and "case" not in use:
            rng.choice([self.globals, self.body]).append(use)
            use = "c == c;"
        self.body.append(use)

    def qualifiers(self, chance):
        rng, chosen = self.rng, []
        while rng.random() < chance:
            if rng.random() < 0.4:
                word = rng.choice([word for word in words.QUALIFIERS if not word.startswith(("spirv_", "layout"))])
                self.need(words.QUALIFIERS[word][1], True)
            else:
                name = rng.choice(rng.choice([[*LAYOUTS], [*LAYOUTS][:20], ["location", "binding", "offset"]]))
                self.need(LAYOUTS[name][0], True)
                word = f"layout({name}{f' = {rng.choice([0, 1, 2, 3, 4, 16, 4000])}' * LAYOUTS[name][1]})"
            chosen.append(word)
        return " ".join(chosen)

    def declarator(self, *more):
        """Its text, its name and the way to an element."""
        name, size = self.name(), self.rng.choice(["", "", "", "[3]", "[]", "[3][2]"])
        return f"{self.usable(self.type(*more))} {name}{size}", name, "[1]" * size.count("[")

    def declaration(self):
        rng = self.rng
        storage = rng.choice(["in", "out", "in", "out", "uniform", "uniform", "buffer", "shared", ""])
        front = f"{self.qualifiers(0.55)} {storage}"
        text, name, index = self.declarator(HANDLES)
        form = rng.choice(["variable", "variable", "block", "block", "defaults", "parameter", "built-in"])
        if form == "defaults":
            self.globals.append(f"{front};")
            return
        if form == "parameter":
            argument = self.operand(text.replace(f" {name}", ""))
            self.globals.append(
                f"void f{name}({self.qualifiers(0.3)} {rng.choice(['', 'out', 'inout'])} {text}) {{ {name}{index}, 1; }}"
            )
            self.body.append(f"f{name}({argument});")
            return
        if form == "built-in":
            name = rng.choice([*variables.VARIABLES])
            rows = variables.VARIABLES[name]
            declared, _, requirement = (rows if isinstance(rows, str) else rng.choice(rows)).split("; ")
            self.need(requirement, True)
            index = "[0]" * ("[" in declared)
            if rng.random() < 0.4:
                self.globals.append(f"{self.qualifiers(0.6)} {declared} {name};")
        elif form == "block":
            instance, size = rng.choice([("", ""), (f"i{name}", ""), (f"i{name}", "[3]")])
            members = f"{self.qualifiers(0.2)} {self.declarator()[0]}; " * rng.randint(0, 1)
            self.globals.append(f"{front} B{name} {{ {members}{self.qualifiers(0.3)} {text}; }} {instance}{size};")
            name = f"{instance}{size.replace('3', '0')}.{name}".lstrip(".")
        else:
            self.globals.append(f"{front} {text}{rng.choice([''] * 6 + [' = {}', ' = 1'])};")
        uses = [
            "{0}{1}, 1;",
            "{0}{1}, 1;",
            "{0}, 1;",
            "{0}{1} = {0}{1};",
            "{0};",
            "{0} = {0};",
            "{0}.length();",
            "{0}{1} == {0}{1};",
        ]
        self.body.append(rng.choice(uses).format(name, index))


def seeds(folder):
    return [b"void main() {}"]


def mutate(data, rng, seeds):
    shader = Shader(rng)
    kind = rng.choice([shader.call, shader.computation, shader.declaration, shader.declaration])
    for _ in range(rng.randint(1, 2) if kind == shader.declaration else 1):
        kind()
    return shader.text().encode()
