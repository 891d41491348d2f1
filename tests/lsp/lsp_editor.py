"""Plays the editor. In a text or a snippet of it, `$` marks the cursor."""

import asyncio
import re

from lsprotocol import types as lsp


def position_in(text, offset):
    lines = re.split(r"\r\n|\n", text[:offset])
    return lsp.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


def offset_in(text, position):
    start = [0, *(match.end() for match in re.finditer("\n", text)), len(text)][position.line]
    return start + len(text[start:].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le"))


def edited(text, edits):
    for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
        text = text[: offset_in(text, edit.range.start)] + edit.new_text + text[offset_in(text, edit.range.end) :]
    return text


async def eventually(condition):
    async with asyncio.timeout(30):
        while not (result := condition()):
            await asyncio.sleep(0.005)
    return result


class Editor:
    def __init__(self, client, folder):
        self.client = client
        self.folder = folder
        self.documents = {}

    def set_folder(self, is_added):
        folders = [lsp.WorkspaceFolder(self.folder.as_uri(), "shaders")]
        event = lsp.WorkspaceFoldersChangeEvent(*((folders, []) if is_added else ([], folders)))
        self.client.workspace_did_change_workspace_folders(lsp.DidChangeWorkspaceFoldersParams(event))

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    async def open(self, name, text):
        self.write(name, text)
        document = self.documents[name] = Document(self, name, text)
        self.client.text_document_did_open(
            lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(document.uri, "", 0, text))
        )
        await document.checked()
        return document

    def close_all(self):
        for document in self.documents.values():
            self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(document.id))
        self.documents = {}

    def name_of(self, uri):
        return uri.removeprefix(self.folder.as_uri() + "/")

    def text_of(self, name):
        return self.documents[name].text if name in self.documents else (self.folder / name).read_bytes().decode()

    def place(self, location):
        """As `file:line:text`, with lines from 1."""
        name = self.name_of(location.uri)
        return f"{name}:{location.range.start.line + 1}:{self.covered(name, location.range)}"

    def covered(self, name, span):
        text = self.text_of(name)
        return text[offset_in(text, span.start) : offset_in(text, span.end)]

    def diagnostics(self, name, severity=lsp.DiagnosticSeverity.Error):
        return [
            each for each in self.client.diagnostics.get((self.folder / name).as_uri(), []) if each.severity == severity
        ]


class Document:
    def __init__(self, editor, name, text):
        self.editor, self.client, self.name, self.text = editor, editor.client, name, text
        self.uri = (editor.folder / name).as_uri()
        self.id = lsp.TextDocumentIdentifier(self.uri)
        self.version = 0
        self.client.diagnostics.pop(self.uri, None)

    @property
    def errors(self):
        return self.editor.diagnostics(self.name)

    async def checked(self):
        await eventually(lambda: self.uri in self.client.diagnostics)

    def send(self, text):
        self.text, self.version = text, self.version + 1
        self.client.diagnostics.pop(self.uri, None)
        self.client.text_document_did_change(
            lsp.DidChangeTextDocumentParams(
                lsp.VersionedTextDocumentIdentifier(self.version, self.uri),
                [lsp.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    async def change(self, text):
        self.send(text)
        await self.checked()

    def at(self, snippet):
        return position_in(self.text, self.text.index(snippet.replace("$", "")) + snippet.index("$"))

    async def hover(self, snippet):
        answer = await self.client.text_document_hover_async(lsp.HoverParams(self.id, self.at(snippet)))
        return answer.contents.value.replace("\\", "") if answer else None

    async def completion(self, snippet, trigger=None):
        context = trigger and lsp.CompletionContext(lsp.CompletionTriggerKind.TriggerCharacter, trigger)
        return await self.client.text_document_completion_async(
            lsp.CompletionParams(self.id, self.at(snippet), context)
        )

    async def labels(self, snippet, trigger=None):
        return [item.label for item in (await self.completion(snippet, trigger)).items]

    async def signatures(self, snippet):
        """Their labels, and the active parameter of the active one."""
        answer = await self.client.text_document_signature_help_async(
            lsp.SignatureHelpParams(self.id, self.at(snippet))
        )
        active = answer.signatures[answer.active_signature]
        start, end = active.parameters[answer.active_parameter].label
        return [each.label for each in answer.signatures], active.label[start:end]

    async def definition(self, snippet):
        answer = await self.client.text_document_definition_async(lsp.DefinitionParams(self.id, self.at(snippet)))
        return [self.editor.place(each) for each in answer]

    async def references(self, snippet, with_declaration=True):
        params = lsp.ReferenceParams(lsp.ReferenceContext(with_declaration), self.id, self.at(snippet))
        return sorted(self.editor.place(each) for each in await self.client.text_document_references_async(params))

    async def rename(self, snippet, name):
        """The new text of each file that changes."""
        answer = await self.client.text_document_rename_async(lsp.RenameParams(self.id, self.at(snippet), name))
        names = {self.editor.name_of(uri): edits for uri, edits in answer.changes.items()}
        return {name: edited(self.editor.text_of(name), edits) for name, edits in names.items()}

    async def fixes(self):
        """The text after each quick fix for the first error, by title."""
        params = lsp.CodeActionParams(self.id, self.errors[0].range, lsp.CodeActionContext(self.errors[:1]))
        actions = await self.client.text_document_code_action_async(params)
        return {action.title: edited(self.text, action.edit.changes[self.uri]) for action in actions}
