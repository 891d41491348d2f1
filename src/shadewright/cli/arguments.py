"""A small argument parser (argparse alone would take half of a compile's time). One table gives parsing and --help.

COMMAND = Command("reflect", "FILE", "Describe a shader.", [Flag("-o --output", "FILE", "where to write")])
arguments = COMMAND.parse(argv)
arguments.files, arguments.get("-o"), arguments.has("-O"), arguments.all("-D")
"""

from __future__ import annotations

import os

from shadewright._shim import Final, final
from shadewright.source.diagnostics import UsageError as UsageError

FILE: Final = ""  # the key of a file in Arguments.ordered


class HelpRequested(Exception):
    """Its argument is the text to print."""


@final
class Flag:
    """`names` are separated by spaces; the first is the key to ask Arguments for.

    `value` is "" for a switch, a placeholder such as "FILE", choices such as "glsl|hlsl", or several placeholders for
    a flag that takes several words. A value follows as the next word or after `=`. It may also be joined on, if the
    name is one letter or `joined` is set. A name that ends in `=` or `*` takes only a joined value.
    A `value` that ends in `...` stands for one word and the numbers that follow it.
    """

    def __init__(self, names: str, value: str, help: str, joined: bool = False) -> None:
        self.names = names.split()
        self.value = value
        self.help = help
        self.joined = joined


@final
class Arguments:
    def __init__(self) -> None:
        self.files: list[str] = []
        self.ordered: list[tuple[str, list[str]]] = []  # each flag's key and values, and each file, as given
        self.values: dict[str, list[str]] = {}

    def has(self, key: str) -> bool:
        return key in self.values

    def get(self, key: str, default: str = "") -> str:
        """The last value given."""
        values = self.values.get(key)
        return values[-1] if values else default

    def all(self, key: str) -> list[str]:
        """Every value given, in order."""
        return list(self.values.get(key, []))

    def integer(self, key: str, default: int = 0) -> int:
        text = self.get(key, str(default))
        try:
            return int(text)
        except ValueError:
            raise UsageError(f"{key} takes a whole number, not '{text}'") from None


@final
class Command:
    """With `slashes`, `/T` means `-T`."""

    def __init__(self, name: str, operands: str, summary: str, flags: list[Flag], slashes: bool = False) -> None:
        self.name = name
        self.operands = operands
        self.summary = summary
        self.flags = [*flags, Flag("--help -h", "", "show this text")]
        self.slashes = slashes

    def parse(self, argv: list[str]) -> Arguments:
        """Raises UsageError or HelpRequested, which cli.main reports."""
        arguments = Arguments()
        exact = {name: flag for flag in self.flags[::-1] for name in flag.names}
        only_files = False
        index = response_files = 0
        while index < len(argv):
            word = argv[index]
            index += 1
            if word.startswith("@") and not only_files and not os.path.exists(word):
                from shadewright.cli.response_files import words_of

                response_files += 1
                argv = [*argv[:index], *words_of(word[1:], response_files), *argv[index:]]
                continue
            if self.slashes and not only_files and word.startswith("/") and self._is_slash_flag(word, exact):
                word = "-" + word[1:]
            if only_files or word == "-" or not word.startswith("-"):
                arguments.files.append(word)
                arguments.ordered.append((FILE, [word]))
                continue
            if word == "--":
                only_files = True
                continue
            flag, values = self._match(word, exact)
            if flag is None:
                raise self._unknown(word)
            key = flag.names[0].rstrip("=*")
            if key == "--help":
                raise HelpRequested(self.help())
            open_ended = flag.value.endswith("...")
            missing = (1 if open_ended else len(flag.value.split())) - len(values)
            while open_ended and index + missing < len(argv) and argv[index + missing].isdigit():
                missing += 1
            if index + missing > len(argv):
                raise UsageError(f"{word} needs a value: {flag.value}")
            values += argv[index : index + missing]
            index += missing
            if "|" in flag.value and values[0] not in flag.value.split()[0].split("|"):
                raise UsageError(f"{key} takes one of {flag.value.replace('|', ', ')}, not '{values[0]}'")
            arguments.ordered.append((key, values))
            arguments.values.setdefault(key, []).extend(values)
        return arguments

    def _is_slash_flag(self, word: str, exact: dict[str, Flag]) -> bool:
        """As opposed to an absolute path."""
        flag, values = self._match("-" + word[1:], exact)
        return flag is not None and not (values and os.path.isfile(word))

    def _match(self, word: str, exact: dict[str, Flag]) -> tuple[Flag | None, list[str]]:
        if word in exact and not word.endswith(("=", "*")):
            return exact[word], []
        name, _, value = word.partition("=")
        if name in exact and exact[name].value:
            return exact[name], [value]
        best: Flag | None = None
        length = 0
        for flag in self.flags:
            for name in flag.names:
                if flag.value and (flag.joined or len(name) == 2 or name.endswith(("=", "*"))):
                    prefix = name.removesuffix("*")
                    if len(prefix) > length and word.startswith(prefix):
                        best, length = flag, len(prefix)
        return best, [word[length:]]

    def _unknown(self, word: str) -> UsageError:
        from shadewright.source.suggest import nearest

        meant = nearest(word.partition("=")[0], [name.rstrip("=*") for flag in self.flags for name in flag.names])
        return UsageError(f"unknown or unsupported option '{word}'" + (f"; did you mean '{meant}'?" if meant else ""))

    def help(self) -> str:
        rows = []
        for flag in self.flags:
            names = ", ".join([name.removesuffix("*") for name in flag.names])
            gap = "" if flag.names[-1].endswith(("=", "*")) else " "
            rows.append((f"{names}{gap}{flag.value}".rstrip(), flag.help))
        rows.append(("@FILE", "read more arguments from a file"))
        return (
            f"usage: shadewright {self.name} [options] {self.operands}\n\n{self.summary}\n\noptions:\n{columns(rows)}"
        )


def columns(rows: list[tuple[str, str]]) -> str:
    """Terms and their descriptions, side by side."""
    import textwrap

    margin = " " * min(30, max([len(term) for term, _ in rows]) + 4)
    lines = []
    for term, description in rows:
        lead = f"  {term}  ".ljust(len(margin))
        if len(lead) > len(margin):
            lines.append(lead.rstrip())
            lead = margin
        lines.append(textwrap.fill(description, 100, initial_indent=lead, subsequent_indent=margin) or lead.rstrip())
    return "\n".join(lines) + "\n"
