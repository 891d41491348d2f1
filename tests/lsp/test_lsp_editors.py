import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

from shadewright.front.options import STAGES
from shadewright.lsp.files import is_shader

EDITORS = Path(__file__).parents[2] / "editors"

SESSION = """\
local function errors() return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) end
local function ask(method, params) return vim.tbl_values(vim.lsp.buf_request_sync(0, method, params, 30000))[1].result end
local function at_cursor(method) return ask(method, vim.lsp.util.make_position_params(0, "utf-16")) end
local seen = {}
local is_done, fault = pcall(function()
  vim.cmd("edit a.hlsl")
  assert(vim.wait(30000, function() return #errors() > 0 end))
  local first = errors()[1]
  seen.message = first.message
  seen.marked = vim.fn.getline(first.lnum + 1):sub(first.col + 1, first.end_col)
  vim.api.nvim_buf_set_text(0, first.lnum, first.col, first.lnum, first.end_col, { "tint" })
  seen.is_fixed = vim.wait(30000, function() return #errors() == 0 end)
  vim.api.nvim_win_set_cursor(0, { first.lnum + 1, first.col })
  seen.hover = at_cursor("textDocument/hover").contents.value
  seen.definition = at_cursor("textDocument/definition")[1].range.start.line
  seen.first_offer = at_cursor("textDocument/completion").items[1].label
  vim.lsp.util.apply_text_edits(ask("textDocument/formatting", vim.lsp.util.make_formatting_params()), 0, "utf-16")
  vim.cmd("write")
end)
seen.fault = fault
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
vim.cmd("qall!")
"""


def test_neovim(tmp_path):
    (tmp_path / "a.hlsl").write_text(
        "// The colour.\nfloat4 tint;\nfloat4 main():SV_Target{ /* 😀 */ return tnit; }\n", "utf-8"
    )
    (tmp_path / "session.lua").write_text(SESSION)
    homes = {f"XDG_{name}_HOME": str(tmp_path / ".home") for name in ("CACHE", "CONFIG", "DATA", "STATE")}
    environment = {**os.environ, **homes, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["nvim", "--headless", "-n", "-i", "NONE", "-u", EDITORS / "neovim.lua", "-c", "luafile session.lua"]
    subprocess.run(command, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, check=True, timeout=120)
    assert json.loads((tmp_path / "seen.json").read_text()) == {
        "message": "undeclared name 'tnit'; did you mean 'tint'?",
        "marked": "tnit",
        "is_fixed": True,
        "hover": "```hlsl\nfloat4 tint\n```\n\nThe colour.\n\nIn $Globals: offset 0, size 16.",
        "definition": 1,
        "first_offer": "tint",
    }
    assert (tmp_path / "a.hlsl").read_text("utf-8").endswith("float4 main() : SV_Target { /* 😀 */ return tint; }\n")


def test_the_editors_agree_with_the_server_on_suffixes():
    manifest = json.loads((EDITORS / "vscode/package.json").read_text())
    vscode = {
        each["id"]: [suffix[1:] for suffix in each["extensions"]] for each in manifest["contributes"]["languages"]
    }
    helix = {
        each["name"]: each["file-types"] for each in tomllib.loads((EDITORS / "helix.toml").read_text())["language"]
    }
    assert helix == vscode
    assert vscode["glsl"] == ["glsl", *STAGES]
    for language, suffixes in vscode.items():
        assert f'{language} = "{" ".join(suffixes)}"' in (EDITORS / "neovim.lua").read_text()
        assert all(is_shader(f"a.{suffix}") for suffix in suffixes)
