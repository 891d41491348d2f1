"""Runs the preprocessor alone."""

from shadewright.front.lexer import lex
from shadewright.front.options import Options
from shadewright.front.preprocess import preprocess
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.token import SourceFile


def run(text, lang="glsl", files=None, path="main", **settings):
    options = Options(lang, "frag")
    options.loader = (files or {}).get
    for name, value in settings.items():
        setattr(options, name, value)
    diagnostics = Diagnostics()
    return preprocess(SourceFile(path, text), options, diagnostics), diagnostics


def expand(text, lang="glsl", files=None, **settings):
    """The tokens, with a space between each two."""
    result, diagnostics = run(text, lang, files, **settings)
    assert not diagnostics.errors, str(diagnostics.items[0])
    return " ".join(token.text for token in result.tokens[:-1])


def errors(text, lang="glsl", files=None, **settings):
    return [item for item in run(text, lang, files, **settings)[1].items if item.severity == "error"]


def respaced(output):
    """Another preprocessor's output in the form that `expand` gives."""
    text = " ".join(line for line in output.splitlines() if not line.startswith("#"))
    return " ".join(token.text for token in lex("", text, Diagnostics()))
