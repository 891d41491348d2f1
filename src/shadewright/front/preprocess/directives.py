"""The preprocessor's main loop: it obeys directives, and hands the text between them to the expander."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front.lexed import LexedFile
from shadewright.front.lexer import Lexer, join_lines
from shadewright.front.options import Options
from shadewright.front.preprocess.condition import Condition
from shadewright.front.preprocess.expand import Expander
from shadewright.front.preprocess.includes import Includes, is_header_name
from shadewright.front.preprocess.macros import Macros, spell
from shadewright.front.preprocess.version import default_profile, parse_extension, parse_version
from shadewright.front.preprocessed import Directive, Preprocessed
from shadewright.front.tokens import END, LESS, STRING
from shadewright.source.diagnostics import CompileError, Diagnostics, failure
from shadewright.source.files import expect_text
from shadewright.source.lines import mark_at, true_position
from shadewright.source.token import LineMark, SourceFile, Token

MAX_INCLUDE_DEPTH: Final = 200
MAX_INCLUDES: Final = 50_000
MAX_SOURCE: Final = 16 << 20  # characters in a file and all that it includes

_OPENERS: Final = ("if", "ifdef", "ifndef")
_DIRECTIVES: Final = (*_OPENERS, "elif", "else", "endif", "define", "undef", "include", "line", "pragma", "error")


def preprocess(file: SourceFile, options: Options, diagnostics: Diagnostics) -> Preprocessed:
    """Always returns tokens that close with END; faults go to `diagnostics`."""
    preprocessor = Preprocessor(options, diagnostics)
    main = LexedFile(file)
    lexed = options.lexed
    if lexed is not None:
        main = lexed.main = lexed.main or main
        file = main.file
    try:
        preprocessor.start(main)
        if lexed is not None and lexed.trail is not None:
            lexed.trail.finish(preprocessor, lexed)
        while preprocessor.readings:
            preprocessor.step()
    except CompileError as error:
        diagnostics.absorb(error)
    result = preprocessor.result
    result.tokens.append(Token(END, "", file, len(file.code.rstrip()), 0, None))
    return result


@final
class Conditional:
    """An open #if."""

    def __init__(self, opener: Token, dead: bool) -> None:
        self.opener = opener
        self.dead = dead  # it lies in text that is left out
        self.active = False  # the present branch is compiled
        self.taken = dead  # no later branch may be
        self.had_else = False


@final
class Reading:
    """An open file."""

    def __init__(self, lexer: Lexer) -> None:
        self.lexer = lexer
        self.conditionals: list[Conditional] = []
        self.outer_items = 0  # directives and stretches of text outside every #if
        self.guard = ""  # the macro of an #ifndef that may turn out to enclose the whole file


@final
class Preprocessor:
    def __init__(self, options: Options, diagnostics: Diagnostics) -> None:
        self.options = options
        self.diagnostics = diagnostics
        self.glsl = options.lang == "glsl"
        self.result = Preprocessed()
        self.macros = Macros(options, self.result, diagnostics)
        self.includes = Includes(options, self.result)
        self.expander = Expander(self.macros, self.includes, diagnostics)
        self.readings: list[Reading] = []
        self.guards: dict[str, str] = {}  # by path
        self.once: set[str] = set()  # real paths
        self.size = 0

    def start(self, main: LexedFile) -> None:
        self._open(main)
        if self.glsl:
            self._read_version(main.file)
            if main.ends_comments and self._continues_comments():
                join_lines(main.file, True)
        self.macros.predefine()

    def step(self) -> None:
        tokens = self._advance()
        if tokens:
            self.expander.expand(tokens, self.result.tokens, self._next_text)

    def _open(self, lexed: LexedFile) -> None:
        file = lexed.file
        file.marks = []
        self.result.files.append(file)
        self.size += len(file.text)
        place = file.included_from or Token(END, "", file, 0, 0, None)
        if self.size > MAX_SOURCE:
            raise failure(f"the source and its includes are larger than the limit of {MAX_SOURCE >> 20} MB", place)
        expect_text(file.path, file.text, file.included_from)
        if not lexed.scans or (lexed.ends_comments and not self.readings):
            lexed.ends_comments = join_lines(file, self._continues_comments())
        lexer = Lexer(file, self.diagnostics)
        lexer.scans = None if self.options.lexed is None else lexed.scans
        self.readings.append(Reading(lexer))

    def _continues_comments(self) -> bool:
        return not self.glsl or self.result.version >= (300 if self.result.profile == "es" else 420)

    def _read_version(self, file: SourceFile) -> None:
        result, options = self.result, self.options
        result.version, result.profile = options.default_version, default_profile(options.default_version)
        lexer = Lexer(file, Diagnostics())
        line = lexer.line() if lexer.skip_to_first_directive() else []
        stated = len(line) > 1 and line[1].text == "version"
        if stated:
            result.version, result.profile = parse_version(line)
            result.version_token = line[1]
        if options.version:
            result.version, result.profile = options.version, options.profile or default_profile(options.version)
        result.has_version = stated or options.version != 0

    def _next_text(self) -> list[Token]:
        """The next stretch of text that is compiled, or nothing at the end of the main file."""
        while self.readings:
            if tokens := self._advance():
                return tokens
        return []

    def _advance(self) -> list[Token]:
        """Gives a stretch of text, or obeys a directive, or closes a file."""
        reading = self.readings[-1]
        lexer = reading.lexer
        tokens = lexer.text_run()
        if not tokens and lexer.at_end():
            self._close(reading)
            return tokens
        if not reading.conditionals:
            reading.outer_items += 1
        if not tokens:
            self._obey(lexer.line(), reading)
            if reading.conditionals and not reading.conditionals[-1].active:
                self._skip(reading)
        return tokens

    def _close(self, reading: Reading) -> None:
        if reading.conditionals:
            opener = reading.conditionals[-1].opener
            self.diagnostics.error(opener, f"this #{opener.text} has no #endif")
        if reading.guard and reading.outer_items == 1:
            self.guards[reading.lexer.file.path] = reading.guard
        self.readings.pop()

    def _skip(self, reading: Reading) -> None:
        lexer = reading.lexer
        start = end = lexer.position
        while reading.conditionals and not reading.conditionals[-1].active:
            lexer.skip_to_conditional()
            end = lexer.position
            if lexer.at_end():
                break
            line = lexer.line()
            self._conditional(line, line[1].text, reading, True)
        self.result.inactive.append((lexer.file, start, end))

    def _obey(self, line: list[Token], reading: Reading) -> None:
        if len(line) == 1 and line[0].text == "#":
            return
        word = line[1] if line[0].text == "#" else line[0]
        name = word.text
        if name == "define":
            self.macros.define(line)
        elif self._conditional(line, name, reading, False):
            pass
        elif name == "include":
            self._include(line)
        elif name == "undef":
            operand = self._sole_name(line)
            if operand is not None:
                self.macros.undefine(operand)
        elif name == "pragma":
            if len(line) == 3 and line[2].text == "once":
                self.once.add(self.includes.real_path(word.file.path))
            else:
                self.result.directives.append(Directive(word, line[2:], len(self.result.tokens)))
        elif name == "line":
            self._line(line, reading.lexer)
        elif name == "error":
            self.diagnostics.error(word, spell(line))
        elif name == "warning":
            self.diagnostics.warning(word, spell(line))
        elif name == "extension" and self.glsl:
            try:
                self.result.directives.append(Directive(word, parse_extension(line), len(self.result.tokens)))
            except CompileError as error:
                self.diagnostics.absorb(error)
        elif name == "version" and self.glsl:
            if (
                self.result.version_token is None
                or reading.outer_items > 1
                or len(self.readings) > 1
                or reading.conditionals
            ):
                raise failure("#version must come before everything but comments, and only once", word)
        else:
            from shadewright.source.suggest import nearest

            meant = nearest(name, _DIRECTIVES + (("version", "extension") if self.glsl else ()))
            self.diagnostics.error(
                word, f"unknown directive '#{name}'" + (f"; did you mean '#{meant}'?" if meant else "")
            )

    def _conditional(self, line: list[Token], name: str, reading: Reading, skipping: bool) -> bool:
        """Obeys the line if it is one of the #if family."""
        open_ones = reading.conditionals
        if name in _OPENERS:
            conditional = Conditional(line[1], skipping)
            if name == "ifndef" and not open_ones and len(line) > 2:
                reading.guard = line[2].text
            open_ones.append(conditional)
        elif name != "endif" and name != "else" and name != "elif":
            return False
        elif not open_ones:
            self.diagnostics.error(line[1], f"#{name} without #if")
            return True
        else:
            conditional = open_ones[-1]
            if name != "elif" and not conditional.dead:
                self._expect_end(line, 2)
            if name == "endif":
                open_ones.pop()
                return True
            if conditional.had_else:
                self.diagnostics.error(line[1], f"#{name} after #else")
            conditional.had_else = name == "else"
            if len(open_ones) == 1:
                reading.guard = ""
        conditional.active = not conditional.taken and self._holds(line, name)
        conditional.taken = conditional.taken or conditional.active
        return True

    def _holds(self, line: list[Token], name: str) -> bool:
        if name == "else":
            return True
        if name == "ifdef" or name == "ifndef":
            operand = self._sole_name(line)
            return operand is not None and (self.macros.find(operand.text) is not None) == (name == "ifdef")
        errors = self.diagnostics.errors
        condition = self._condition(line)
        try:
            value = condition.expression()
            condition.expect_end()
        except CompileError as error:
            if self.diagnostics.errors == errors:
                self.diagnostics.absorb(error)
            return False
        return value != 0

    def _expanded(self, line: list[Token]) -> list[Token]:
        tokens: list[Token] = []
        self.expander.expand(line[2:], tokens, None, True)
        return tokens

    def _condition(self, line: list[Token]) -> Condition:
        return Condition(self._expanded(line), line[1], self.macros, self.glsl and self.result.profile == "es")

    def _sole_name(self, line: list[Token]) -> Token | None:
        name = self.macros.name_operand(line)
        if name is not None:
            self._expect_end(line, 3)
        return name

    def _expect_end(self, line: list[Token], length: int) -> None:
        if len(line) > length:
            message = f"unexpected '{line[length].text}' at the end of this #{line[1].text}"
            if self.glsl:
                self.diagnostics.error(line[length], message)
            else:
                self.diagnostics.warning(line[length], message)

    def _line(self, line: list[Token], lexer: Lexer) -> None:
        file = lexer.file
        last = mark_at(file, lexer.position)
        mark = LineMark(lexer.position, 0, file.path if last is None else last.path, 0 if last is None else last.number)
        operands = self._condition(line)
        try:
            number = operands.expression()
            if operands.next_kind() == STRING:
                mark.path, mark.number = operands.tokens[operands.index].text[1:-1].replace("\\\\", "\\"), -1
                operands.index += 1
            elif operands.next_kind() != END:
                mark.path, mark.number = file.path, max(0, operands.expression())
            operands.expect_end()
            if not 0 <= number <= 0x7FFFFFFF:
                raise failure(f"{number} is not a line number", line[2])
        except CompileError as error:
            self.diagnostics.absorb(error)
            return
        if self.glsl and self.result.profile != "es" and self.result.version < 330:
            number += 1  # these versions number the directive's own line
        mark.shift = number - true_position(file, lexer.position)[0]
        file.marks.append(mark)

    def _include(self, line: list[Token]) -> None:
        operand = line[2:]
        if operand and operand[0].kind != STRING and operand[0].kind != LESS:
            operand = self._expanded(line)
        if not is_header_name(operand):
            raise failure('expected #include "file" or #include <file>', line[1])
        place = line[2]
        path, text = self.includes.find(spell(operand)[1:-1], operand[0].kind == STRING, place)
        self.result.includes.append((place, path))
        if len(self.result.includes) > MAX_INCLUDES:
            raise failure(f"more than the limit of {MAX_INCLUDES:,} #include directives", place)
        if self.guards.get(path, "") in self.macros.table or (self.once and self.includes.real_path(path) in self.once):
            return
        if len(self.readings) > MAX_INCLUDE_DEPTH:
            raise failure(f"includes are nested more than {MAX_INCLUDE_DEPTH} deep; does a file include itself?", place)
        lexed = self.options.lexed
        header = None if lexed is None else lexed.headers.get((place, path))
        if header is None:
            header = LexedFile(SourceFile(path, text, place))
            if lexed is not None:
                lexed.headers[place, path] = header
        self._open(header)
