"""Random fragment shaders that ESSL 1.00 can express only after its loops, switches and arrays are rewritten."""

import random

PRELUDE = """#version 450
layout(location = 0) out vec4 colour;
struct Pair { int items[2]; ivec2 lanes; };
const int TABLE[4] = int[4](5, 3, 8, 1);
int total, cells[4], grid[2][2];
Pair pairs[2];
int mixed(int x) { total = (total * 3 + abs(x) + 1) % 251; return total; }
int[2] swapped(int given[2]) { return int[2](given[1], given[0] + 1); }
"""


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []
        self.names = 0

    def index(self, size):
        return self.random.choice([str(self.random.randrange(size)), f"{self.value(1)} % {size}"])

    def place(self):
        form = self.random.choice(
            ["a", "b", "cells[{4}]", "grid[{2}][{2}]", "pairs[{2}].items[{2}]", "pairs[{2}].lanes[{2}]"]
        )
        while "{" in form:
            at = form.index("{")
            form = form[:at] + self.index(int(form[at + 1])) + form[at + 3 :]
        return form

    def value(self, depth=0):
        """Never negative, and small."""
        simple = ["a", "b", "total", str(self.random.randrange(9)), *self.counters * 2]
        if depth or self.random.random() < 0.4:
            return self.random.choice(simple)
        inside = [f"cells[{counter}]" for counter in self.counters]
        return self.random.choice(
            [self.place(), f"TABLE[{self.index(4)}]", f"({self.value(1)} + {self.value(1)})", *inside]
        )

    def test(self):
        return f"{self.value()} % {self.random.randint(2, 4)} {self.random.choice(['==', '!='])} 0"

    def loop(self, depth):
        self.names += 1
        name = f"i{self.names}"
        head, end = self.random.choice(
            [
                (f"for (int {name} = 0; {name} < 3; {name}++)", ""),
                (f"for (int {name} = 3; {name} > 0; {name}--)", ""),
                (f"for (int {name} = 0; {name} < a % 4; {name}++)", ""),
                (f"for (int {name} = b % 2; {name} < 4; {name} += 2)", ""),
                (f"for (int {name} = 0; {name} < 3; {name}++, mixed({name}))", ""),
                (f"int {name} = 0; for (; {name} < 3; {name}++)", f"mixed({name});"),
                (f"int {name} = 0; while (++{name} < 3)", ""),
                (f"int {name} = 0; do", f"while (++{name} < 3 && {self.test()});"),
            ]
        )
        self.counters.append(name)
        body = self.block(depth + 1)
        self.counters.pop()
        return f"{head} {body} {end}"

    def statement(self, depth):
        kind = self.random.random() if depth < 3 else self.random.uniform(0.45, 1)
        if kind < 0.25:
            return self.loop(depth)
        if kind < 0.37:
            return f"if ({self.test()}) {self.block(depth + 1)} else {self.block(depth + 1)}"
        if kind < 0.45:
            cases = [
                f"{label}: {self.block(depth + 1)} {self.random.choice(['break;', ''])}"
                for label in ("case 0", "default", "case 2")
            ]
            return f"switch ({self.value()} % 4) {{ {' '.join(cases)} }}"
        if kind < 0.6 and self.counters:
            return f"if ({self.test()}) {self.random.choice(['break', 'continue', 'continue'])};"
        if kind < 0.7:
            pair = f"pairs[{self.index(2)}]"
            return self.random.choice(
                [
                    f"{pair} = pairs[{self.index(2)}];",
                    f"grid[{self.index(2)}] = swapped({pair}.items);",
                    "cells = int[4](cells[3], cells[0], cells[1], cells[2]);",
                ]
            )
        return f"{{ int v = mixed({self.value()}); {self.place()} = v; }}"

    def block(self, depth):
        return "{\n" + "\n".join(self.statement(depth) for _ in range(self.random.randint(2, 3))) + "\n}"


def generate(seed):
    program = Program(seed)
    return f"""{PRELUDE}void main() {{
        int a = int(gl_FragCoord.x), b = a * 5 + 2;
        total = 0; cells = TABLE; grid = int[2][2](int[2](a, 1), int[2](2, b));
        pairs[0] = pairs[1] = Pair(grid[1], ivec2(b, a));
        {program.loop(0)} {program.block(1)}
        for (int k = 0; k < 2; k++) mixed(cells[k] + cells[k + 2] * 2 + grid[k][0] + grid[1][k] + pairs[k].items[k] + pairs[k].lanes[1 - k]);
        colour = vec4(total, a, b, 1);
    }}"""
