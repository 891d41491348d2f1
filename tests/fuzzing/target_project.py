"""shaders.toml. Every refusal has its line, and the places found for keys agree with what tomllib reads."""

import itertools
import re
import tomllib

import shadewright as sw
from fuzzing import checks, mutators, sources
from fuzzing.driver import Fault
from shadewright.build import project as reader
from shadewright.build.toml_places import places
from shadewright.source.files import decode
from shadewright.source.token import SourceFile

KEYS = [*reader.PROJECT_KEYS, *reader.SHADER_KEYS, *reader.SOURCE_KEYS, *reader.TARGET_OPTIONS, "to", "A", "X", "'a b'"]
STRINGS = r""" "spirv" "hlsl" "glsl" "wgsl" "c" "opengl" "vulkan1.3" "frag" "5.1" "6.9" "9" "100" "300es" "" "a.frag"
    "a.spv" "a.hlsl" "ps_6_0" "lib_6_3" "ps_²_0" "ps_6_x" "/" "\u0000" "\u0041" "é" "#" "/*" "a\\b" "a\nb" '"' '''a''' """
OTHERS = "true false 0 1 2 0.5 inf nan 1e999 0xff 1979-05-27 07:32:00 -0.0 0x" + "f" * 5000 + " " + "9" * 5000
TABLES = ["[shaders.N]", "[shaders.N.matrix]", "[[shaders.N.sources]]", "[[shaders.N.exclude]]", "[targets.N]"]

mutate_tokens = mutators.token_mutator(" ".join(KEYS), STRINGS, OTHERS, "[ [[ ] ]] { } = , . ' \" ''' \"\"\" #")


def some_value(rng, depth=0):
    kind = rng.randrange(3 if depth > 2 else 5)
    if kind < 3:
        return rng.choice((STRINGS if kind else OTHERS).split())
    values = [some_value(rng, depth + 1) for _ in range(rng.randrange(3))]
    return (
        f"[{', '.join(values)}]" if kind == 3 else f"{{{', '.join(f'{rng.choice(KEYS)} = {each}' for each in values)}}}"
    )


def mutate(data, rng, seeds):
    """Most changes keep the text valid TOML, to reach what lies behind tomllib."""
    roll = rng.random()
    if roll < 0.25:
        return mutate_tokens(data, rng, seeds)
    strings = list(re.finditer(rb'"[^"\n]*"', data))
    if roll < 0.55 and strings:
        old = rng.choice(strings)
        return data[: old.start()] + rng.choice(STRINGS.split()).encode() + data[old.end() :]
    lines = data.split(b"\n")
    at = rng.randrange(len(lines))
    if roll < 0.9:
        lines.insert(at + 1, f"{rng.choice(KEYS)}{rng.choice(['', '', '.A'])} = {some_value(rng)}".encode())
    else:
        lines[at] = rng.choice(["", rng.choice(TABLES).replace("N", rng.choice(["lit", "hlsl", "glsl"]))]).encode()
    return b"\n".join(lines)


def seeds(folder):
    texts = [path.read_bytes() for path in sources.files(folder, "*.toml")]
    if folder is None:
        texts += [text.encode() for text in sources.strings_in_tests("build/*.py") if "format = 1" in text[:20]]
    return [text for text in texts if b"[shaders" in text or b"[targets" in text]


def routes(data, route=()):
    members = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for step, member in members:
        yield (*route, step)
        yield from routes(member, (*route, step))


def run(data):
    text = decode(data)
    try:
        project = reader.load_project("shaders.toml", text)
    except sw.CompileError as error:
        checks.check_refusal(error)
        if any(reason in error.diagnostics[0].message for reason in ("TOML", "nested", "digits", "UTF-16")):
            return False
        project = None
    text = SourceFile("", text).text
    if differing := set(routes(tomllib.loads(text))) ^ {route for route, _ in places(text)}:
        raise Fault(f"the places differ from the document\n{differing}")
    for shader in project.shaders if project else []:
        for variant, source in itertools.product(itertools.islice(shader.variants(), 4), shader.sources):
            shader.options(source, variant)
            checks.check_refusal(sw.CompileError([project.missing(source.file)]))
    return project is not None
