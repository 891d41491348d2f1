"""Macro expansion.

Each expansion is a frame on a stack, and its macro is switched off until the frame is used up. A name that is met
while its macro is off is painted, and stays unexpanded for good. Tokens that are no macro pass through uncopied.
"""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.front.lexer import MAX_TOKEN, TOO_LONG, lex
from shadewright.front.preprocess.includes import Includes, is_header_name
from shadewright.front.preprocess.macros import Macros, spell
from shadewright.front.preprocessed import Macro
from shadewright.front.tokens import CHARACTER, COMMA, HASH, HASH_HASH, LEFT_PAREN, NAME, NUMBER, RIGHT_PAREN, STRING
from shadewright.source.diagnostics import Diagnostics, failure
from shadewright.source.lines import mark_at, spelling_location, use_site
from shadewright.source.token import PAINTED, SPACED, Token

if TYPE_CHECKING:
    from collections.abc import Callable

MAX_EXPANSION: Final = 4_000_000  # tokens that macros may read and make in one compilation
MAX_NESTING: Final = 200  # macro calls inside arguments
MAX_CHAIN: Final = 2_000  # macros that expand to macros
_FEATURES: Final = ("hlsl_vk_buffer_pointer",)


@final
class Frame:
    def __init__(self, tokens: list[Token], macro: Macro | None, below: Frame | None, depth: int) -> None:
        self.tokens = tokens
        self.index = 0
        self.macro = macro
        self.below = below
        self.depth = depth


@final
class Expander:
    def __init__(self, macros: Macros, includes: Includes, diagnostics: Diagnostics) -> None:
        self.macros = macros
        self.includes = includes
        self.diagnostics = diagnostics
        self.always_expands = macros.options.hlsl is not None and macros.options.hlsl.expands_before_pasting
        self.budget = MAX_EXPANSION
        self.nesting = 0
        self.counter = 0
        self.frame = Frame([], None, None, 0)
        self.site: Token | None = None  # the last token of the outermost macro call: its line is __LINE__

    def expand(
        self,
        tokens: list[Token],
        out: list[Token],
        more: Callable[[], list[Token]] | None = None,
        condition: bool = False,
    ) -> None:
        """Appends the expansion to `out`. `more` gives the text after the next directive, to a call that spans it."""
        outer = self.frame
        macros = self.macros
        frame = self.frame = Frame(tokens, None, None, outer.depth)
        while True:
            tokens = frame.tokens
            i = frame.index
            count = len(tokens)
            while i < count:
                token = tokens[i]
                i += 1
                if token.kind == NAME:
                    macro = macros.find(token.text)
                    if macro is not None and not token.flags & PAINTED:
                        if macro.inert:
                            self._copy_body(macro, token, out)
                            continue
                        frame.index = i
                        self._replace(macro, token, out, more)
                        break
                    if condition and token.text == "defined":
                        i = self._keep_defined(tokens, i - 1, out)
                        continue
                out.append(token)
            else:
                if not self._pop():
                    break
            frame = self.frame
        self.frame = outer

    def _keep_defined(self, tokens: list[Token], start: int, out: list[Token]) -> int:
        end = start + (4 if start + 1 < len(tokens) and tokens[start + 1].kind == LEFT_PAREN else 2)
        if end > len(tokens) and self.frame.macro is not None:
            self.diagnostics.error(tokens[start], "'defined' and its operand must come from the same macro")
        out.extend(tokens[start:end])
        return end

    def _pop(self) -> bool:
        frame = self.frame
        if frame.macro is None or frame.below is None:
            return False
        frame.macro.active = False
        self.frame = frame.below
        return True

    def _spend(self, amount: int, name: Token) -> None:
        self.budget -= amount + 1
        if self.budget < 0:
            raise failure(f"macros expand to more than the limit of {MAX_EXPANSION:,} tokens", name)

    def _copy_body(self, macro: Macro, name: Token, out: list[Token]) -> None:
        self._spend(len(macro.body), name)
        flags = name.flags & SPACED
        for token in macro.body:
            out.append(
                Token(token.kind, token.text, token.file, token.offset, token.flags if flags < 0 else flags, name)
            )
            flags = -1

    def _replace(self, macro: Macro, name: Token, out: list[Token], more: Callable[[], list[Token]] | None) -> None:
        """Pushes the frame for one use of a macro, or outputs the name if it is not a use after all."""
        if macro.active:
            out.append(_with_flags(name, name.flags | PAINTED))
            return
        if name.macro is None and (macro.computed or not self.nesting):
            self.site = name
        if macro.computed and macro.parameters is None:
            out.append(self._computed(name))
            return
        arguments: list[list[Token]] = []
        if macro.parameters is not None:
            if not self._opens_call():
                out.append(name)
                return
            if not self._read_arguments(macro, len(macro.parameters), name, arguments, more):
                return
        if macro.computed:
            out.append(
                Token(NUMBER, str(int(self._has(name, arguments[0]))), name.file, name.offset, name.flags, name.macro)
            )
            return
        body: list[Token] = []
        if macro.parameters is None and not macro.pastes:
            self._copy_body(macro, name, body)
        else:
            self._substitute(macro, name, arguments, body)
        if self.frame.depth >= MAX_CHAIN:
            raise failure(f"macros expand to macros more than {MAX_CHAIN:,} levels deep", name)
        macro.active = True
        self.frame = Frame(body, macro, self.frame, self.frame.depth + 1)

    def _has(self, name: Token, operand: list[Token]) -> bool:
        if name.text == "__has_feature":
            return spell(operand) in _FEATURES
        if not is_header_name(operand):
            operand = self._expanded([operand], [None], 0, name)
        if not is_header_name(operand):
            raise failure('expected __has_include("file") or __has_include(<file>)', name)
        return self.includes.exists(spell(operand)[1:-1], operand[0].kind == STRING, use_site(name))

    def _computed(self, name: Token) -> Token:
        site = self.site or name
        path, line, _ = spelling_location(site)
        kind, text = NUMBER, str(line)
        if name.text == "__COUNTER__":
            text = str(self.counter)
            self.counter += 1
        elif name.text == "__FILE__":
            mark = mark_at(site.file, site.offset)
            number = 0 if mark is None else mark.number
            if self.macros.glsl and number >= 0:
                text = str(number)
            else:
                kind, text = STRING, f'"{_escaped(path)}"'
        return Token(kind, text, name.file, name.offset, name.flags, name.macro)

    def _opens_call(self) -> bool:
        while self.frame.index >= len(self.frame.tokens):
            if not self._pop():
                return False
        return self.frame.tokens[self.frame.index].kind == LEFT_PAREN

    def _read_arguments(
        self,
        macro: Macro,
        wanted: int,
        name: Token,
        arguments: list[list[Token]],
        more: Callable[[], list[Token]] | None,
    ) -> bool:
        self.frame.index += 1
        argument: list[Token] = []
        depth = 0
        while True:
            frame = self.frame
            if frame.index >= len(frame.tokens):
                if not self._pop():
                    frame.tokens = [] if more is None else more()
                    frame.index = 0
                    if not frame.tokens:
                        raise failure(f"the call of macro '{name.text}' has no closing ')'", name)
                continue
            token = frame.tokens[frame.index]
            frame.index += 1
            kind = token.kind
            if kind == NAME:
                inner = self.macros.table.get(token.text) if frame.macro is not None else None
                if inner is not None and inner.active:
                    token = _with_flags(token, token.flags | PAINTED)
            elif kind == LEFT_PAREN:
                depth += 1
            elif depth:
                depth -= kind == RIGHT_PAREN
            elif kind == RIGHT_PAREN or (kind == COMMA and not (macro.variadic and len(arguments) == wanted - 1)):
                self._spend(len(argument), name)
                arguments.append(argument)
                if kind == RIGHT_PAREN:
                    break
                argument = []
                continue
            argument.append(token)
        if token.macro is None and not self.nesting:
            self.site = token
        if macro.variadic and len(arguments) == wanted - 1:
            arguments.append([])
        given = 0 if not wanted and len(arguments) == 1 and not argument else len(arguments)
        if given != wanted:
            takes = f"at least {wanted - 1}" if macro.variadic else str(wanted)
            message = f"macro '{name.text}' takes {takes} argument{'' if takes == '1' else 's'}, not {given}"
            self.diagnostics.error(name, message).note("it is defined here", macro.name)
        return given == wanted

    def _substitute(self, macro: Macro, name: Token, arguments: list[list[Token]], out: list[Token]) -> None:
        expanded: list[list[Token] | None] = [None] * len(arguments)
        if macro.without_optional is not None and not self._expanded(arguments, expanded, len(arguments) - 1, name):
            macro = macro.without_optional
        body = macro.body
        pasting = False  # the token before was ##
        left_is_empty = True  # what stands left of that ## came to nothing
        i = 0
        self._spend(len(body), name)
        while i < len(body):
            token = body[i]
            flags = token.flags if i else name.flags & SPACED
            slot = macro.slots[i] if arguments else -1
            i += 1
            start = len(out)
            if token.kind == HASH_HASH:
                pasting = True
                continue
            if slot >= 0:
                tokens = arguments[slot]
                if pasting and macro.variadic and slot == len(arguments) - 1 and i > 2 and body[i - 3].kind == COMMA:
                    # GNU C's `, ## __VA_ARGS__` drops the comma before an empty list.
                    pasting = False
                    if not tokens and out:
                        out.pop()
                elif self.always_expands or not (pasting or (i < len(body) and body[i].kind == HASH_HASH)):
                    tokens = self._expanded(arguments, expanded, slot, name)
                self._spend(len(tokens), name)
                out.extend(tokens)
                if tokens and (tokens[0].flags ^ flags) & SPACED:
                    out[start] = _with_flags(tokens[0], tokens[0].flags ^ SPACED)
            elif token.kind == HASH and arguments:
                text = _stringify(arguments[macro.slots[i]])
                self._spend(len(text), name)
                out.append(Token(STRING, text, token.file, token.offset, flags, name))
                i += 1
            else:
                out.append(Token(token.kind, token.text, token.file, token.offset, flags, name))
            is_empty = len(out) <= start
            if pasting and not left_is_empty and not is_empty:
                self._paste(out, start, token, name)
            left_is_empty = is_empty and (left_is_empty or not pasting)
            pasting = False

    def _expanded(
        self, arguments: list[list[Token]], expanded: list[list[Token] | None], slot: int, name: Token
    ) -> list[Token]:
        tokens = expanded[slot]
        if tokens is None:
            if self.nesting >= MAX_NESTING:
                raise failure(f"macro calls are nested more than {MAX_NESTING} levels deep", name)
            site = self.site
            tokens = []
            self.nesting += 1
            self.expand(arguments[slot], tokens)
            self.nesting -= 1
            self.site = site
            expanded[slot] = tokens
        return tokens

    def _paste(self, out: list[Token], right: int, place: Token, name: Token) -> None:
        """Joins out[right] to the token before it."""
        left = out[right - 1]
        text = left.text + out[right].text
        self._spend(len(text), name)
        if len(text) > MAX_TOKEN:
            raise failure(TOO_LONG, name)
        kind = left.kind
        if kind != NAME or not text.isidentifier():
            tokens = lex("", text, Diagnostics())
            if len(tokens) != 1 or tokens[0].text != text:
                message = f"pasting '{left.text}' and '{out[right].text}' does not give one token"
                if self.macros.glsl:  # HLSL code relies on Microsoft's habit of keeping both
                    self.diagnostics.error(Token(kind, place.text, place.file, place.offset, 0, name), message)
                return
            kind = tokens[0].kind
        out[right - 1] = Token(kind, text, place.file, place.offset, left.flags & SPACED, name)
        del out[right]


def _with_flags(token: Token, flags: int) -> Token:
    return Token(token.kind, token.text, token.file, token.offset, flags, token.macro)


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


def _stringify(tokens: list[Token]) -> str:
    words: list[str] = []
    for token in tokens:
        if words and token.flags & SPACED:
            words.append(" ")
        words.append(_escaped(token.text) if token.kind == STRING or token.kind == CHARACTER else token.text)
    return '"' + "".join(words) + '"'
