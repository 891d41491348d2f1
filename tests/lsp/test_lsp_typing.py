import asyncio
from pathlib import Path

import pytest
from lsp_editor import position_in
from lsprotocol import types as lsp

pytestmark = pytest.mark.asyncio(loop_scope="module")

BLUR = """\
#define TAP(i) source[id.xy + int2(i, 0)]
cbuffer Kernel : register(b0) { float4 weights[2]; };
Texture2D<float4> source;
[[vk::binding(1)]] RWTexture2D<float4> target;
struct Sum { float4 total; void add(float4 v) { total += v; } };
template <typename T> T half_of(T x) { return x / 2; }
[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    Sum sum = (Sum)0; /* é😀 */
    [unroll] for (int i = 0; i < 4; i++) sum.add(TAP(i) * weights[0][i]);
    target[id.xy] = half_of(sum.total);
}
"""
SHADERS = {"blur.hlsl": BLUR, "vignette.frag": (Path(__file__).parents[2] / "examples/vignette.frag").read_text()}


def requests(client, document, position):
    """Those that an editor sends at every key, and then those that it sends now and then."""
    here, whole = (document.id, position), document.id
    return [
        lambda: client.text_document_completion_async(lsp.CompletionParams(*here)),
        lambda: client.text_document_signature_help_async(lsp.SignatureHelpParams(*here)),
        lambda: client.text_document_hover_async(lsp.HoverParams(*here)),
    ], [
        lambda: client.text_document_definition_async(lsp.DefinitionParams(*here)),
        lambda: client.text_document_document_highlight_async(lsp.DocumentHighlightParams(*here)),
        lambda: client.text_document_references_async(lsp.ReferenceParams(lsp.ReferenceContext(True), *here)),
        lambda: client.text_document_document_symbol_async(lsp.DocumentSymbolParams(whole)),
        lambda: client.text_document_folding_range_async(lsp.FoldingRangeParams(whole)),
        lambda: client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(whole)),
        lambda: client.text_document_formatting_async(
            lsp.DocumentFormattingParams(whole, lsp.FormattingOptions(4, True))
        ),
    ]


@pytest.mark.parametrize("name", SHADERS)
async def test_typing_a_shader_fails_no_request(editor, name):
    text = SHADERS[name]
    document = await editor.open(name, "")
    for length in range(1, len(text) + 1):
        document.send(text[:length])
        always, sometimes = requests(editor.client, document, position_in(text, length))
        await asyncio.gather(*(ask() for ask in [*always, sometimes[length % len(sometimes)]]))
        await document.checked()
        assert not [each for each in document.errors if "internal" in each.message], text[:length]
    assert document.errors == []
