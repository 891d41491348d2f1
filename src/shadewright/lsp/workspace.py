"""The open documents, and the analysis that each is seen through."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from shadewright.api.names import language_of, stage_of
from shadewright.lsp.analysis import Analysis
from shadewright.lsp.files import Files, is_shader
from shadewright.lsp.index import Index
from shadewright.lsp.positions import Positions
from shadewright.lsp.view import View

_MOST_HOSTS_TRIED = 8


class Workspace:
    def __init__(self) -> None:
        self.files = Files()
        self.positions = Positions()
        self.languages: dict[str, str] = {}  # as the editor names them, by path
        self.analyses_made = 0
        self._views: dict[str, View] = {}  # of open documents
        self._hosts: dict[str, str] = {}  # the file that each open document is checked in
        self._includers: dict[str, list[str]] | None = None  # by the included file

    def open(self, path: str, text: str, language: str) -> None:
        self.files.open[path] = text
        self.languages[path] = language
        self.forget_files()

    def close(self, path: str) -> None:
        self.files.open.pop(path, None)
        self.languages.pop(path, None)
        self._views.pop(path, None)
        self.forget_hosts()

    def forget_files(self) -> None:
        self.files.list_again()
        self.forget_hosts()

    def forget_hosts(self) -> None:
        """Finding them reads every shader, so it is done again only when a file is opened, saved or closed."""
        self._hosts.clear()
        self._includers = None

    def view(self, path: str, thorough: bool = False) -> View:
        """Unless it is `thorough`, it may lack the bodies of functions in headers that are not open."""
        thorough = thorough or path not in self.files.open
        view = self._views.get(path)
        if view is None or self._hosts.get(path) != view.analysis.path or not self._serves(view.analysis, thorough):
            view = self._new_view(path, thorough)
            if path in self.files.open:
                self._views[path] = view
                self._hosts[path] = view.analysis.path
        return view

    def _serves(self, analysis: Analysis, thorough: bool) -> bool:
        is_enough = not analysis.skimmed if thorough else analysis.skimmed.isdisjoint(self.files.open)
        return is_enough and analysis.inputs.are_current()

    def _new_view(self, path: str, thorough: bool) -> View:
        """A header is seen from a file that includes it."""
        hosts = [self._hosts[path]] if path in self._hosts else self._possible_hosts(path)
        for host in hosts:
            index = self._index(host, thorough)
            if path in index.analysis.files:
                return View(index, index.analysis.files[path], self.positions)
        return self._own_view(self._index(path, thorough))

    def _own_view(self, index: Index) -> View:
        return View(index, index.analysis.source.files[0], self.positions)

    def _index(self, path: str, thorough: bool = True) -> Index:
        earlier = [view.index for view in self._views.values() if view.analysis.path == path]
        for index in earlier:
            if self._serves(index.analysis, thorough):
                return index
        self.analyses_made += 1
        known = earlier[0].analysis.known if earlier and not thorough else None
        return Index(Analysis(path, self._language(path), self.files.read, known, self.files.open))

    def _language(self, path: str) -> str:
        """Editors call every .vsh file HLSL, so there the text decides. Elsewhere they may overrule the name."""
        by_name = language_of(path, self.files.read(path) or "")
        if by_name == "hlsl" or path.lower().endswith((".vsh", ".psh")):
            return by_name
        return "hlsl" if self.languages.get(path) == "hlsl" else "glsl"

    def _possible_hosts(self, path: str) -> list[str]:
        """The outermost files that may include it, open ones first, and then nearer ones."""
        if stage_of(path) and not path.endswith(".compute"):
            return []
        outer = [each for each in self._includers_of([path]) if is_shader(each)]
        roots = [each for each in outer if stage_of(each) or not self._includers_of([each])] or outer
        roots.sort(key=lambda each: (each not in self.files.open, -len(os.path.commonprefix([each, path]))))
        return roots[:_MOST_HOSTS_TRIED]

    def _include_map(self) -> dict[str, list[str]]:
        if self._includers is None:
            includes = self.files.includes()
            self._includers = {path: [] for path in includes}
            for path, included in includes.items():
                for each in included:
                    self._includers[each].append(path)
        return self._includers

    def _includers_of(self, paths: list[str]) -> list[str]:
        """The files whose text may lead to one of these, directly or not."""
        found = dict.fromkeys(paths)
        pending = list(paths)
        for path in pending:
            outer = [each for each in self._include_map().get(path, []) if each not in found]
            found.update(dict.fromkeys(outer))
            pending += outer
        return list(found)[len(paths) :]

    def views_with(self, name: str, start: View, is_local: bool) -> Iterator[View]:
        """Of every file that spells the name and may see a declaration that `start` sees."""
        word = re.compile(rf"\b{name}\b")

        def spelling(view: View) -> list[View]:
            files = view.analysis.files.values()
            return [
                View(view.index, file, self.positions) for file in files if name in file.code and word.search(file.code)
            ]

        near = spelling(start)
        yield from near
        if is_local:
            return
        self.files.list_again()
        self._includers = None
        seen = {view.path for view in near}
        related = set(self._includers_of(list(seen)))
        for path in [each for each in self._include_map() if word.search(self.files.read(each) or "")]:
            for host in [each for each in [*self._possible_hosts(path), path] if each in related]:
                if path not in seen:
                    views = spelling(self._own_view(self._index(host)))
                    seen.update(view.path for view in views)
                    yield from views

    def lone_view(self, path: str) -> View:
        """With every include empty: enough for the file's own declarations."""
        text = self.files.read(path)
        return self._own_view(
            Index(Analysis(path, self._language(path), lambda wanted: text if wanted == path else ""))
        )
