"""The formatter, on any bytes. It refuses nothing, so an input counts as accepted if formatting changes it."""

import re

from fuzzing import checks, mutators, sources, target_glsl
from fuzzing.driver import Fault
from shadewright.format import format_source
from shadewright.format.scan import COMMENT, Scan

_SPACES = [b"", b" ", b"  ", b"\t", b"\n", b"\r\n", b"\r", b"\f", b"\\\n", b"/**/", b" // \x95\\\n", b"/*\n \xe9 */"]
_DIRECTIVES = [b"\n#if 0\n", b"\n#if A\n", b"\n#else\n", b"\n#endif\n", b"\n#define S(x) #x\n", b"\n  # "]


def seeds(folder):
    paths = sources.files(folder, "*.hlsl", "*.glsl", "*.frag", "*.vert", "*.comp")
    return [path.read_bytes() for path in paths] + [text.encode() for text in sources.strings_in_tests("format/*.py")]


def mutate(data, rng, seeds):
    roll = rng.random()
    if roll < 0.4:
        return re.sub(rb"\s+", lambda space: rng.choice(_SPACES) if rng.random() < roll else space[0], data)
    if roll < 0.5:
        at = rng.randrange(len(data) + 1)
        return data[:at] + rng.choice(_DIRECTIVES) + data[at:]
    return (mutators.mutate_bytes if roll < 0.7 else target_glsl.mutate)(data, rng, seeds)


def _content(text, continues_comments):
    """Each token and comment with its line; a comment's own indentation and last spaces may change."""
    scan = Scan("", text, continues_comments)
    lines = re.split(r"\r\n|\r|\n", text)
    tokens = [piece.text.split() if piece.kind == COMMENT else piece.text for piece in scan.pieces()]
    directives = [scan.file.code[line[0].offset : end] for line, end in scan.directives]
    return tokens, directives, ["".join(line.split()) for line in lines]


def run(data):
    text = data.decode("utf-8", "surrogateescape")
    indent = checks.chooser(data).choice(["    ", "\t", " "])
    once = format_source(text, indent)
    ends, old_ends = (re.findall(r"\r\n|\r|\n", each) for each in (once, text))
    if ends[: len(old_ends)] != old_ends or len(ends) > len(old_ends) + 1:
        raise Fault("line ends changed")
    closed = text + "".join(ends[len(old_ends) :])
    for continues_comments in (True, False):  # older GLSL does not
        if _content(once, continues_comments) != _content(closed, continues_comments):
            raise Fault(f"tokens changed, where comments {'' if continues_comments else 'do not '}continue")
    if format_source(once, indent) != once:
        raise Fault("formatting again changes it")
    return once != text
