"""The protocol: which request goes to which feature, and when diagnostics are sent."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from shadewright import __version__
from shadewright._guard import WORKING
from shadewright.lsp.features import compiled, completion, diagnostics, formatting, navigation, outline
from shadewright.lsp.features.hover import hover
from shadewright.lsp.features.signatures import signature_help
from shadewright.lsp.positions import Positions
from shadewright.lsp.publisher import Publisher
from shadewright.lsp.view import View
from shadewright.lsp.workspace import Workspace

_MOST_SYMBOLS = 1000


def path_of(uri: str) -> str:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return uri if path is None else os.path.normpath(path)


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts: pygls would split lines at form feeds too, where editors do not.
        super().__init__("shadewright", __version__, text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
        self.shaders = Workspace()
        self.background = ThreadPoolExecutor(1)
        self.publisher = Publisher(self.shaders, self.text_document_publish_diagnostics, self.background)
        self.gpu = "gfx1030"
        self.completed_at: lsp.CompletionParams | None = None
        self.symbols: dict[str, tuple[str | None, list[lsp.SymbolInformation]]] = {}  # by path, with the text

    def view(self, params: Any, thorough: bool = False) -> View:
        return self.shaders.view(path_of(params.text_document.uri), thorough)


def _initialize(server: Server, params: lsp.InitializeParams) -> None:
    server.shaders.positions = Positions(server.workspace.position_encoding or "utf-16")
    if isinstance(params.initialization_options, dict):
        server.gpu = str(params.initialization_options.get("gpu") or server.gpu)
    _note_folders(server, params)


def _note_folders(server: Server, _: object) -> None:
    uris = list(server.workspace.folders) or [server.workspace.root_uri]
    server.shaders.files.folders = [path_of(uri) for uri in uris if uri]
    server.shaders.forget_files()


def _opened(server: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    server.shaders.open(path_of(document.uri), document.text, document.language_id)
    server.publisher.changed(path_of(document.uri), document.uri, document.version)


def _changed(server: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.shaders.files.open[path_of(uri)] = server.workspace.get_text_document(uri).source
    server.publisher.changed(path_of(uri), uri, params.text_document.version)


def _closed(server: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    server.shaders.close(path_of(params.text_document.uri))
    server.publisher.closed(path_of(params.text_document.uri))


def _complete(server: Server, params: lsp.CompletionParams) -> lsp.CompletionList:
    server.completed_at = params
    trigger = params.context.trigger_character if params.context is not None else None
    return completion.complete(server.view(params), params.position, trigger)


def _document_item(server: Server, item: lsp.CompletionItem) -> lsp.CompletionItem:
    params = server.completed_at
    return item if params is None else completion.document(server.view(params), params.position, item)


def _format(
    server: Server, params: lsp.DocumentFormattingParams | lsp.DocumentRangeFormattingParams
) -> list[lsp.TextEdit]:
    text = server.shaders.files.read(path_of(params.text_document.uri)) or ""
    return formatting.edits(text, params.options, getattr(params, "range", None), server.shaders.positions)


def _workspace_symbols(server: Server, params: lsp.WorkspaceSymbolParams) -> list[lsp.SymbolInformation]:
    known, files = server.symbols, server.shaders.files
    server.symbols = {}
    files.list_again()
    for path in files.shaders():
        text = files.read(path)
        is_known = path in known and known[path][0] == text
        server.symbols[path] = known[path] if is_known else (text, outline.flat_symbols(server.shaders.lone_view(path)))
    letters = outline.letters_in_order(params.query)
    found = [symbol for _, symbols in server.symbols.values() for symbol in symbols if letters.match(symbol.name)]
    return sorted(found, key=lambda symbol: params.query.lower() not in symbol.name.lower())[:_MOST_SYMBOLS]


async def _semantic_tokens(ls: Server, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    return await outline.semantic_tokens(ls.view(params))


async def _resolve_lens(ls: Server, lens: lsp.CodeLens) -> lsp.CodeLens:
    data: dict[str, str] = lens.data or {}
    unit = ls.shaders.view(path_of(data["uri"])).analysis.unit()
    job = ls.background.submit(compiled.lens_title, unit, data["entry"], data["stage"], ls.gpu)
    lens.command = lsp.Command(await asyncio.wrap_future(job), "")
    return lens


_Handler = Callable[[Server, Any], object]
_HANDLERS: dict[str, _Handler] = {
    lsp.INITIALIZE: _initialize,
    lsp.INITIALIZED: lambda s, p: s.publisher.start(),
    lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: _note_folders,
    lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES: lambda s, p: s.shaders.forget_files(),
    lsp.TEXT_DOCUMENT_DID_OPEN: _opened,
    lsp.TEXT_DOCUMENT_DID_CHANGE: _changed,
    lsp.TEXT_DOCUMENT_DID_SAVE: lambda s, p: s.shaders.forget_hosts(),
    lsp.TEXT_DOCUMENT_DID_CLOSE: _closed,
    lsp.TEXT_DOCUMENT_COMPLETION: _complete,
    lsp.COMPLETION_ITEM_RESOLVE: _document_item,
    lsp.TEXT_DOCUMENT_HOVER: lambda s, p: hover(s.view(p), p.position),
    lsp.TEXT_DOCUMENT_SIGNATURE_HELP: lambda s, p: signature_help(s.view(p), p.position),
    lsp.TEXT_DOCUMENT_DEFINITION: lambda s, p: navigation.definition(s.view(p), p.position),
    lsp.TEXT_DOCUMENT_REFERENCES: lambda s, p: navigation.references(
        s.shaders, s.view(p, thorough=True), p.position, p.context.include_declaration
    ),
    lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: lambda s, p: navigation.highlights(s.view(p), p.position),
    lsp.TEXT_DOCUMENT_PREPARE_RENAME: lambda s, p: navigation.prepare_rename(s.view(p), p.position),
    lsp.TEXT_DOCUMENT_RENAME: lambda s, p: navigation.rename(
        s.shaders, s.view(p, thorough=True), p.position, p.new_name
    ),
    lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL: lambda s, p: outline.document_symbols(s.view(p)),
    lsp.WORKSPACE_SYMBOL: _workspace_symbols,
    lsp.TEXT_DOCUMENT_FOLDING_RANGE: lambda s, p: outline.folding_ranges(s.view(p)),
    lsp.TEXT_DOCUMENT_CODE_ACTION: lambda s, p: diagnostics.quick_fixes(s.view(p), p.context.diagnostics),
    lsp.TEXT_DOCUMENT_CODE_LENS: lambda s, p: compiled.lenses(s.view(p), p.text_document.uri),
    lsp.TEXT_DOCUMENT_FORMATTING: _format,
    lsp.TEXT_DOCUMENT_RANGE_FORMATTING: _format,
}
_OPTIONS: dict[str, object] = {
    lsp.TEXT_DOCUMENT_COMPLETION: lsp.CompletionOptions(trigger_characters=completion.TRIGGERS),
    lsp.TEXT_DOCUMENT_SIGNATURE_HELP: lsp.SignatureHelpOptions(trigger_characters=["(", ","]),
    lsp.TEXT_DOCUMENT_CODE_ACTION: lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix]),
}


def _register(server: Server, method: str, handler: _Handler) -> None:
    """pygls answers a request whose handler raises with an error, and carries on."""

    def handle(ls: Server, params: object) -> object:
        with WORKING:
            return handler(ls, params)

    server.feature(method, _OPTIONS.get(method))(handle)


def serve() -> int:
    logging.basicConfig(level=logging.ERROR)  # to standard error, which editors keep as the server's log
    server = Server()
    for method, handler in _HANDLERS.items():
        _register(server, method, handler)
    server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, outline.LEGEND)(_semantic_tokens)
    server.feature(lsp.CODE_LENS_RESOLVE)(_resolve_lens)
    gc.disable()  # the publisher collects, at moments when nobody waits
    try:
        server.start_io()
    finally:
        server.background.shutdown(cancel_futures=True)
    return 0
