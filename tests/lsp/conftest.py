import sys

import pytest_asyncio
import pytest_lsp
from lsp_editor import Editor
from lsprotocol import types as lsp

SERVER = pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "shadewright", "lsp"])


@pytest_lsp.fixture(config=SERVER, scope="module")
async def client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(lsp.InitializeParams(pytest_lsp.client_capabilities("visual-studio-code")))
    yield
    await lsp_client.shutdown_session()


@pytest_asyncio.fixture(loop_scope="module")
async def editor(client, tmp_path):
    """The module's server, with an empty folder for its workspace."""
    editor = Editor(client, tmp_path)
    editor.set_folder(True)
    yield editor
    editor.close_all()
    editor.set_folder(False)
