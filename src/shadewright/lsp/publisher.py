"""Keeps the editor's diagnostics up to date: at once for an edit, and in pauses for everything else."""

from __future__ import annotations

import asyncio
import gc
import logging
import time
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field

from lsprotocol import types as lsp

from shadewright.lsp.analysis import Analysis
from shadewright.lsp.features import compiled
from shadewright.lsp.features.diagnostics import Placed, inactive_regions, placed_diagnostics
from shadewright.lsp.view import uri_of
from shadewright.lsp.workspace import Workspace

_BURST = 0.001  # seconds to wait for further edits that are already on their way
_FOLLOW_UP = 0.03  # seconds in which the requests that follow an edit come; freeing the old tree would delay them
_PAUSE = 0.4  # seconds with no edit, after which files on disk are looked at and slower work starts
_MOST_UNCOLLECTED = 50  # analyses


@dataclass
class _Document:
    uri: str
    version: int
    analysis: Analysis | None = None  # the one that `found` comes from
    found: list[Placed] = field(default_factory=list)
    is_compiled: bool = False
    has_failed: bool = False  # the front end itself; it is not tried again until the next edit


class Publisher:
    def __init__(
        self, workspace: Workspace, send: Callable[[lsp.PublishDiagnosticsParams], None], background: Executor
    ) -> None:
        self._workspace = workspace
        self._send = send
        self._background = background
        self._documents: dict[str, _Document] = {}
        self._shown: dict[str, list[lsp.Diagnostic]] = {}  # by path
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._last_edit = 0.0
        self._collected_at = 0
        self._watcher: asyncio.Task[None] | None = None

    def start(self) -> None:
        gc.freeze()
        self._watcher = asyncio.create_task(self._watch())

    def changed(self, path: str, uri: str, version: int) -> None:
        self._documents.setdefault(path, _Document(uri, version)).version = version
        for document in self._documents.values():
            document.has_failed = False
        self._last_edit = time.monotonic()
        if path in self._timers:
            self._timers[path].cancel()
        self._timers[path] = asyncio.get_running_loop().call_later(_BURST, self._after_edit, path)

    def closed(self, path: str) -> None:
        if self._documents.pop(path, None) is not None:
            self._publish()

    def _after_edit(self, path: str) -> None:
        del self._timers[path]
        if path in self._documents:
            outdated = [document.analysis for document in self._documents.values()]
            self._refresh(path)
            analysis = self._documents[path].analysis
            if analysis is not None and analysis.path != path and analysis.path in self._documents:
                self._refresh(analysis.path)  # the file that this header is checked in, which costs nothing more
            self._publish(always=path)
            asyncio.get_running_loop().call_later(_FOLLOW_UP, self._free, outdated)

    def _free(self, outdated: list[Analysis | None]) -> None:
        outdated.clear()
        self._collect(_MOST_UNCOLLECTED)

    def _refresh(self, path: str, thorough: bool = False) -> bool:
        """Returns whether there is anything new."""
        document, positions = self._documents[path], self._workspace.positions
        if document.has_failed:
            return False
        try:
            analysis = self._workspace.view(path, thorough).analysis
            if analysis is document.analysis:
                return False
            found = list(placed_diagnostics(analysis, analysis.diagnostics, positions))
            found += [(path, region) for region in inactive_regions(analysis, path, positions)]
            document.analysis, document.found, document.is_compiled = analysis, found, False
        except Exception as fault:
            message = f"internal compiler error: {fault!r}"
            start = lsp.Position(0, 0)
            found = [(path, lsp.Diagnostic(lsp.Range(start, start), message, lsp.DiagnosticSeverity.Error))]
            logging.exception("checking %s failed", path)
            document.analysis, document.found, document.has_failed = None, found, True
        return True

    def _publish(self, always: str = "") -> None:
        """Several shaders may find the same fault in a header. An open file's own analysis speaks for it alone."""
        wanted: dict[str, list[lsp.Diagnostic]] = {path: [] for path in [*self._shown, *filter(None, [always])]}
        for owner, document in self._documents.items():
            for path, diagnostic in document.found:
                if (path == owner or path not in self._documents) and diagnostic not in wanted.setdefault(path, []):
                    wanted[path].append(diagnostic)
        for path, diagnostics in wanted.items():
            if path == always or diagnostics != self._shown.get(path, []):
                known = self._documents.get(path)
                uri, version = (known.uri, known.version) if known is not None else (uri_of(path), None)
                self._send(lsp.PublishDiagnosticsParams(uri, diagnostics, version))
        self._shown = {path: diagnostics for path, diagnostics in wanted.items() if diagnostics}

    def _collect(self, least: int) -> None:
        if self._workspace.analyses_made - self._collected_at >= least:
            self._collected_at = self._workspace.analyses_made
            gc.collect()

    def _is_paused(self) -> bool:
        return time.monotonic() - self._last_edit >= _PAUSE

    async def _watch(self) -> None:
        """Looking at the files that were read needs nothing of the editor, and sees folders outside the workspace."""
        while True:
            await asyncio.sleep(_PAUSE)
            if self._is_paused():
                self._collect(2)  # now, while the trees are skimmed ones; the last pause's own analysis is one
            for path in list(self._documents):
                if self._is_paused() and path in self._documents:
                    if self._refresh(path, thorough=True):
                        self._publish()
                    await self._compile(self._documents[path])
                    await asyncio.sleep(_BURST)

    async def _compile(self, document: _Document) -> None:
        analysis = document.analysis
        if analysis is None or document.is_compiled or not compiled.is_compilable(analysis):
            return
        document.is_compiled = True
        try:
            errors = await asyncio.wrap_future(self._background.submit(compiled.late_errors, analysis.unit()))
        except Exception:
            logging.exception("compiling %s failed", analysis.path)
            return
        if errors and document.analysis is analysis and analysis.inputs.are_current():
            document.found += placed_diagnostics(analysis, errors, self._workspace.positions)
            self._publish()
