"""Preprocessing a variant from where it parts from an earlier one.

The preprocessor is deterministic, so two variants take the same steps until it asks about a macro in which they differ.
"""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front.lexed import Lexed
from shadewright.front.lexer import Lexer
from shadewright.front.preprocess.directives import Conditional, Preprocessor, Reading
from shadewright.front.preprocessed import Preprocessed

_MOST_KEPT: Final = 4_000_000  # tokens and macros, in all bookmarks


@final
class _Bookmark:
    """A preprocessor's state between two steps."""

    def __init__(self, state: Preprocessor) -> None:
        self.result = Preprocessed()
        _copy_lists(state.result, self.result)
        self.marks = [file.marks.copy() for file in state.result.files]
        self.readings = [_copy_reading(reading, state) for reading in state.readings]
        self.table = state.macros.table.copy()
        self.shapes = state.macros.shapes.copy()
        self.guards = state.guards.copy()
        self.once = state.once.copy()
        self.size = state.size
        self.budget = state.expander.budget
        self.counter = state.expander.counter
        self.site = state.expander.site

    def restore(self, state: Preprocessor, own_macros: list[str]) -> None:
        """Those macros keep the definitions that `state` has now."""
        _copy_lists(self.result, state.result)
        for file, marks in zip(self.result.files, self.marks, strict=True):
            file.marks = marks.copy()
        state.readings = [_copy_reading(reading, state) for reading in self.readings]
        table = self.table.copy()
        for name in own_macros:
            table.pop(name, None)
            if name in state.macros.table:
                table[name] = state.macros.table[name]
        state.macros.table, state.macros.shapes = table, self.shapes.copy()
        state.guards, state.once, state.size = self.guards.copy(), self.once.copy(), self.size
        state.expander.budget, state.expander.counter, state.expander.site = self.budget, self.counter, self.site


def _copy_lists(source: Preprocessed, copy: Preprocessed) -> None:
    copy.tokens = source.tokens.copy()
    copy.directives = source.directives.copy()
    copy.files = source.files.copy()
    copy.includes = source.includes.copy()
    copy.macros = source.macros.copy()
    copy.inactive = source.inactive.copy()


def _copy_reading(reading: Reading, state: Preprocessor) -> Reading:
    copy = Reading(Lexer(reading.lexer.file, state.diagnostics))
    copy.lexer.position, copy.lexer.scans = reading.lexer.position, reading.lexer.scans
    copy.outer_items, copy.guard = reading.outer_items, reading.guard
    for conditional in reading.conditionals:
        twin = Conditional(conditional.opener, conditional.dead)
        twin.active, twin.taken, twin.had_else = conditional.active, conditional.taken, conditional.had_else
        copy.conditionals.append(twin)
    return copy


@final
class _Fork:
    def __init__(self) -> None:
        self.macro = ""  # that is asked about next, once that is known
        self.step = -1  # in which it is
        self.bookmark: _Bookmark | None = None  # before that step; the second variant to come by leaves it
        self.branches: dict[str | None, _Fork] = {}


@final
class Trail:
    """Needs every macro in which the variants differ to be in `Lexed.watched`."""

    def __init__(self) -> None:
        self.root = _Fork()
        self.kept = 0

    def finish(self, state: Preprocessor, lexed: Lexed) -> None:
        """Takes a preprocessor that has only started to its end."""
        root, self.root = self.root, _Fork()  # an error can leave a macro switched off, so it ends the trail
        if self.kept > _MOST_KEPT:
            root, self.kept = _Fork(), 0
        said = state.diagnostics.errors + state.diagnostics.warnings
        fork = self._resume(root, state, lexed)
        step = fork.step if fork.bookmark is not None else 0
        while state.readings:
            if fork.step == step and fork.bookmark is None:
                if said == state.diagnostics.errors + state.diagnostics.warnings:
                    fork.bookmark = _Bookmark(state)
                    self.kept += len(state.result.tokens) + 4 * len(state.macros.table)
            known = len(lexed.asked)
            state.step()
            if len(lexed.asked) > known:
                for name in list(lexed.asked)[known:]:
                    fork.macro, fork.step = name, step
                    fork = fork.branches.setdefault(state.options.defines.get(name), _Fork())
            step += 1
        self.root = root

    def _resume(self, root: _Fork, state: Preprocessor, lexed: Lexed) -> _Fork:
        """Goes to the last bookmark that holds for this variant."""
        path: list[str] = []
        last, depth = root, 0
        fork: _Fork | None = root
        while fork is not None and fork.macro:
            if fork.bookmark is not None:
                last, depth = fork, len(path)
            path.append(fork.macro)
            fork = fork.branches.get(state.options.defines.get(fork.macro))
        lexed.asked = dict.fromkeys(path[:depth])
        if last.bookmark is not None:
            last.bookmark.restore(state, [name for name in lexed.watched if name not in lexed.asked])
        return last
