import pytest
from lsp_editor import edited, eventually
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.asyncio(loop_scope="module")

COMMON = """\
#define SQUARE(x) ((x) * (x))
#define COUNT (2 + 2)
// A lamp.
struct Light {
    vec3 colour; // Linear, [not](a link).
    float range;
};
/** How bright it looks. */
float luma(vec3 c) { return c.g; }
float luma(vec3 c, float gain) { return c.g * gain; }
"""
MAIN = """\
#version 450
#include "common.glsl"
layout(binding = 0) uniform Scene {
    float time;
    vec3 eye;
    Light lights[COUNT];
} scene;
layout(binding = 1) uniform sampler2D albedo;
layout(location = 0) out vec4 result;
const float THIRD = 0.3 * float(COUNT / 4);
float later(float x);
void main() {
    float total = SQUARE(THIRD + 1.0);
    for (int i = 0; i < COUNT; i++) {
        Light light = scene.lights[i];
        float total = light.range;
        result.x += total;
    }
    total += luma(scene.eye, 2.0) + later(gl_FragCoord.x);
    result = texture(albedo, vec2(total)) * smoothstep(0.0, 1.0, total);
    // here
}
float later(float x) { return x; }
"""


async def opened(editor, typed=""):
    editor.write("common.glsl", COMMON)
    return await editor.open("main.frag", MAIN.replace("// here", typed))


async def test_diagnostics_follow_the_text(editor):
    main = await opened(editor, "totl = 1.0;")
    assert [each.message for each in main.errors] == ["undeclared name 'totl'; did you mean 'total'?"]
    assert editor.covered("main.frag", main.errors[0].range) == "totl"
    await main.change((await main.fixes())["Change to 'total'"])
    assert main.errors == []


async def test_a_syntax_error_brings_no_false_ones(editor):
    main = await opened(editor, "float x = ; x = nowhere;")
    assert [each.message for each in main.errors] == ["expected an expression, found ';'"]


async def test_a_fault_in_an_include_stands_in_that_file(editor):
    editor.write("bad.glsl", "\nfloat f() { return missing; }\n")
    main = await editor.open("a.frag", '#version 450\n#include "bad.glsl"\nvoid main() {}\n')
    [error] = await eventually(lambda: editor.diagnostics("bad.glsl"))
    assert (error.range.start.line, editor.covered("bad.glsl", error.range)) == (1, "missing")
    assert editor.covered("a.frag", main.errors[0].range) == '"bad.glsl"'
    editor.write("bad.glsl", "float f() { return 1.0; }\n")
    await eventually(lambda: not editor.diagnostics("bad.glsl") and not main.errors)


async def test_a_fault_in_a_macro_points_into_it(editor):
    editor.write("m.glsl", "#define BAD (1.0 + nowhere)\n")
    main = await editor.open("a.frag", '#version 450\n#include "m.glsl"\nvoid main() { float x = BAD; }\n')
    [error] = main.errors
    assert editor.covered("a.frag", error.range) == "BAD"
    assert [editor.place(each.location) for each in error.related_information] == ["m.glsl:1:nowhere"]


async def test_a_missing_include_leaves_the_features_working(editor):
    main = await editor.open("a.frag", '#version 450\n#include "gone.glsl"\nvoid main() { vec2 v; v. }\n')
    assert [each.message.split("\n")[0] for each in main.errors] == ["cannot find the included file 'gone.glsl'"]
    assert (await main.labels("v.$ }"))[:3] == ["x", "y", "xy"]


async def test_a_header_is_checked_inside_its_includer(editor):
    editor.write("a.vert", '#version 450\nconst int N = 1;\n#include "lib/outer.glsl"\nvoid main() {}\n')
    editor.write("lib/outer.glsl", '#include "inner.glsl"\n')
    header = await editor.open("lib/inner.glsl", "int f() { return N + gl_VertexIndex; }\n")
    assert header.errors == []
    assert await header.definition("$N +") == ["a.vert:2:N"]
    await header.change("int f() { return M; }\n")
    assert [each.message for each in header.errors] == ["undeclared name 'M'"]


async def test_an_unsaved_header_reaches_its_includer(editor):
    main = await opened(editor)
    header = await editor.open("common.glsl", COMMON)
    await header.change(COMMON.replace("range", "reach"))
    assert "no member 'range'" in (await eventually(lambda: main.errors))[0].message


async def test_a_header_on_its_own_needs_no_main(editor):
    assert (await editor.open("lone.glsl", "float f(uint x) { return float(x >> 1); }\n")).errors == []


async def test_errors_that_only_a_whole_compile_finds(editor):
    editor.write("shaders.toml", 'format = 1\ntarget_env = "vulkan1.0"\n[shaders.a]\nsources = ["a.comp"]\n')
    text = "#version 450\n#extension GL_KHR_shader_subgroup_basic : require\nlayout(local_size_x = 1) in;\n"
    main = await editor.open("a.comp", text + "shared bool b;\nvoid main() { b = subgroupElect(); }\n")
    assert "1.3" in (await eventually(lambda: main.errors))[0].message


async def test_inactive_regions_are_dimmed(editor):
    await editor.open(
        "a.frag", "#version 450\n#ifdef __INTELLISENSE__\nint a;\n#else\nint b;\n#endif\nvoid main() {}\n"
    )
    [region] = editor.diagnostics("a.frag", lsp.DiagnosticSeverity.Hint)
    assert (editor.covered("a.frag", region.range), list(region.tags)) == ("int b;", [lsp.DiagnosticTag.Unnecessary])


async def test_a_missing_extension_is_added(editor):
    main = await editor.open("a.frag", "#version 450\r\nvoid main() { bool b = subgroupElect(); }\r\n")
    fixed = (await main.fixes())["Add '#extension GL_KHR_shader_subgroup_basic : require'"]
    assert fixed.startswith("#version 450\r\n#extension GL_KHR_shader_subgroup_basic : require\r\nvoid")
    await main.change(fixed)
    assert main.errors == []


async def test_positions_with_crlf_and_wide_characters(editor):
    main = await editor.open(
        "a.frag", "#version 450\r\n\f\r\nvoid main() { /* 😀😀 */ int ab; /* é😀 */ ab = \\\r\n  cd; }\r\n"
    )
    assert main.errors[0].range == lsp.Range(lsp.Position(3, 2), lsp.Position(3, 4))
    assert await main.references("$ab =") == ["a.frag:3:ab", "a.frag:3:ab"]
    assert (await main.rename("ab$;", "n"))["a.frag"] == main.text.replace("ab", "n")


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("$", "total scene THIRD luma Light SQUARE", "i light time"),
        ("smo$", "smoothstep", "total"),
        ("gl_Fr$", "gl_FragCoord gl_FrontFacing", "gl_FragColor_"),
        ("gl_Pos$", "", "gl_Position"),
        ("subgroupE$", "", "subgroupElect"),
        ("scene.$", "time eye lights", "total x"),
        ("scene.lights[1].$", "colour range", "time"),
        ("scene.lights.$", "length", "colour"),
        ("total = luma(scene.lights[0].colour.$", "x z xyz rgb", "w"),
        ("float f = ) + scene.lights[0].$", "colour", "time"),
        ("normalize(scene.eye).$\n    total = 1.0;", "xyz", "w"),
        ("if (total > 0.0) { vec2 inner; inn$", "inner", ""),
        ("SQUARE(scene.$", "eye", ""),
        ("// scene.$", "", "eye total"),
        ("total = 1.$", "", "x total"),
        ("\n#ifdef CO$", "COUNT", "const"),
        ("\n#inc$", "include", "total"),
        ("\n#extension GL_EXT_nonu$", "GL_EXT_nonuniform_qualifier", ""),
        ('\n#include "$', "common.glsl", "main.frag"),
        ("}\nlayout(std140, $", "binding push_constant", "local_size_x total"),
    ],
)
async def test_completion(editor, typed, wanted, unwanted):
    main = await opened(editor, typed.replace("$", ""))
    labels = set(await main.labels("total);\n    " + typed))
    assert set(wanted.split()) <= labels
    assert labels.isdisjoint(unwanted.split())


async def test_completion_items_are_documented_on_request(editor):
    main = await opened(editor, "lum")
    item = (await main.completion("    lum$")).items[0]
    assert (item.label, item.detail) == ("luma", "float luma(vec3 c)")
    assert "How bright it looks." in (await editor.client.completion_item_resolve_async(item)).documentation.value


async def test_a_trigger_that_introduces_nothing_offers_nothing(editor):
    main = await opened(editor, "total = (")
    assert await main.labels("total = ($", "(") == []


async def test_signature_help(editor):
    main = await opened(editor, "luma(vec3(1.0, 2.0, 3.0), ")
    assert await main.signatures("3.0), $") == (["float luma(vec3 c)", "float luma(vec3 c, float gain)"], "float gain")
    assert await main.signatures("SQUARE(T$HIRD") == (["SQUARE(x)"], "x")
    labels, active = await main.signatures("albedo, $vec2")
    assert active == "vec2 P" and all("sampler2D image" in label for label in labels)


@pytest.mark.parametrize(
    ("snippet", "parts"),
    [
        ("$luma(scene", ["float luma(vec3 c, float gain)"]),
        ("$Light light =", ["struct Light", "A lamp."]),
        ("$THIRD + 1", ["const float THIRD = 0.3\n"]),
        ("$SQUARE(THIRD", ["#define SQUARE(x) ((x) * (x))", "((THIRD + 1.0) * (THIRD + 1.0))"]),
        (
            "scene.$eye",
            ["vec3 eye", "In Scene: offset 16, size 12, 12 bytes of padding before, 4 bytes of padding after."],
        ),
        ("scene.$lights", ["Light lights[(2 + 2)]", "offset 32, size 64, stride 16"]),
        ("light.$range", ["In Light, as laid out in Scene: offset 12, size 4."]),
        ("$smoothstep", ["genFType smoothstep(", "S curve"]),
        ("$texture(", ["vec4 texture(sampler2D image, vec2 P)", "Samples a texture."]),
        ("$gl_FragCoord", ["in vec4 gl_FragCoord", "1/w"]),
        ("gl_FragCoord.$x", ["float x"]),
        ("$albedo, vec2", ["layout(binding = 1) uniform sampler2D albedo"]),
        ("$scene.eye", ["layout(binding = 0) uniform Scene scene"]),
        ("$binding = 1", ["descriptor set"]),
    ],
)
async def test_hover(editor, snippet, parts):
    text = await (await opened(editor)).hover(snippet)
    assert all(part in text for part in parts), text


async def test_comments_stay_text_in_hover(editor):
    main = await opened(editor, "scene.lights[0].colour;")
    answer = await editor.client.text_document_hover_async(lsp.HoverParams(main.id, main.at(".$colour")))
    assert r"Linear, \[not\](a link)." in answer.contents.value


async def test_definition(editor):
    main = await opened(editor, "luma(1, 2, 3);")
    assert await main.definition("$luma(scene") == ["common.glsl:10:luma"]
    assert await main.definition("$luma(1") == ["common.glsl:9:luma", "common.glsl:10:luma"]
    assert await main.definition("+= $total") == ["main.frag:16:total"]
    assert await main.definition("$total += luma") == ["main.frag:13:total"]
    assert await main.definition("$later(gl") == ["main.frag:23:later"]
    assert await main.definition("i < $COUNT") == ["common.glsl:2:COUNT"]
    assert await main.definition("light.$range") == ["common.glsl:6:range"]
    assert await main.definition('"com$mon') == ["common.glsl:1:"]
    assert await main.definition("$smoothstep") == []


async def test_references_and_rename_cross_the_workspace(editor):
    main = await opened(editor)
    editor.write(
        "sub/b.vert",
        '#version 450\n#include "../common.glsl"\n#define R(l) l.range\nvoid main() { Light l; R(l); float range; }\n',
    )
    editor.write("other.frag", "#version 450\nstruct Light { float range; };\nvoid main() { Light l; l.range; }\n")
    assert await main.references("light.$range") == ["common.glsl:6:range", "main.frag:16:range", "sub/b.vert:3:range"]
    assert await main.references("$later(gl", False) == ["main.frag:19:later"]
    assert await main.references("[$COUNT]") == ["common.glsl:2:COUNT", *(f"main.frag:{n}:COUNT" for n in (10, 14, 6))]
    changed = await main.rename("light.$range", "reach")
    assert sorted(changed) == ["common.glsl", "main.frag", "sub/b.vert"]
    assert "l.reach\nvoid main() { Light l; R(l); float range; }" in changed["sub/b.vert"]
    assert await main.rename("$later(gl", "sooner") == {"main.frag": main.text.replace("later", "sooner")}


@pytest.mark.parametrize(
    ("snippet", "name"),
    [
        ("$THIRD =", "total"),
        ("$THIRD =", "vec3"),
        ("$THIRD =", "a b"),
        ("$THIRD =", "COUNT"),
        ("$eye;", "time"),
        ("$i = 0", "light"),
        ("$later(gl", "smoothstep"),
    ],
)
async def test_rename_refuses_a_name_that_would_change_the_meaning(editor, snippet, name):
    main = await opened(editor)
    with pytest.raises(JsonRpcException, match=name):
        await main.rename(snippet, name)


async def test_only_the_shaders_own_names_can_be_renamed(editor):
    main = await opened(editor)
    prepare = editor.client.text_document_prepare_rename_async
    assert await prepare(lsp.PrepareRenameParams(main.id, main.at("$smoothstep"))) is None
    assert editor.covered("main.frag", await prepare(lsp.PrepareRenameParams(main.id, main.at("TH$IRD")))) == "THIRD"


async def test_highlights(editor):
    main = await opened(editor)
    found = await editor.client.text_document_document_highlight_async(
        lsp.DocumentHighlightParams(main.id, main.at("$total = SQ"))
    )
    read, write = lsp.DocumentHighlightKind.Read, lsp.DocumentHighlightKind.Write
    assert [(each.range.start.line + 1, each.kind) for each in found] == [
        (13, write),
        (19, write),
        (20, read),
        (20, read),
    ]


async def test_symbols(editor):
    main = await opened(editor)
    symbols = await editor.client.text_document_document_symbol_async(lsp.DocumentSymbolParams(main.id))
    assert [each.name for each in symbols] == "Scene scene albedo result THIRD later main later".split()
    assert [each.name for each in symbols[0].children] == ["time", "eye", "lights"]
    assert editor.covered("main.frag", symbols[-1].range) == "float later(float x) { return x; }"
    found = await editor.client.workspace_symbol_async(lsp.WorkspaceSymbolParams("rnge"))
    assert [(editor.place(each.location), each.container_name) for each in found] == [("common.glsl:6:range", "Light")]


async def test_folding(editor):
    main = await editor.open("a.frag", "// a\n// b\n#if 1\nvoid main() {\n  int x;\n}\n#else\nx\n#endif\n")
    found = await editor.client.text_document_folding_range_async(lsp.FoldingRangeParams(main.id))
    assert [(each.start_line, each.end_line, each.kind) for each in found] == [
        (0, 1, "comment"),
        (2, 5, "region"),
        (3, 4, None),
        (6, 7, "region"),
    ]


async def test_semantic_tokens(editor):
    from shadewright.lsp.features.outline import TOKEN_TYPES

    main = await editor.open("a.frag", "#define N 1\nstruct S { int m; };\nint f(S p) { return p.m + N; }\n")
    data = (await editor.client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(main.id))).data
    assert [TOKEN_TYPES[each] for each in data[3::5]] == (
        "macro struct type property type function struct parameter parameter property macro".split()
    )
    assert list(data[:10]) == [0, 8, 1, TOKEN_TYPES.index("macro"), 1, 1, 7, 1, TOKEN_TYPES.index("struct"), 1]


async def test_formatting(editor):
    main = await editor.open("a.frag", "void main(){\r\nint a=1;/*😀*/\r\nint b=2;\r\n}")
    options = lsp.FormattingOptions(2, True)
    edits = await editor.client.text_document_formatting_async(lsp.DocumentFormattingParams(main.id, options))
    assert edited(main.text, edits) == "void main() {\r\n  int a = 1;/*😀*/\r\n  int b = 2;\r\n}\r\n"
    span = lsp.Range(lsp.Position(2, 0), lsp.Position(3, 0))
    edits = await editor.client.text_document_range_formatting_async(
        lsp.DocumentRangeFormattingParams(main.id, span, options)
    )
    assert edited(main.text, edits) == main.text.replace("int b=2", "  int b = 2")


async def test_code_lens(editor):
    main = await opened(editor)
    [lens] = await editor.client.text_document_code_lens_async(lsp.CodeLensParams(main.id))
    assert editor.covered("main.frag", lens.range) == "main"
    title = (await editor.client.code_lens_resolve_async(lens)).command.title
    assert title.startswith("gfx1030: ") and "VGPRs" in title and "occupancy" in title


async def test_a_fault_costs_one_request(editor):
    main = await opened(editor)
    with pytest.raises(JsonRpcException):
        await editor.client.code_lens_resolve_async(
            lsp.CodeLens(lsp.Range(main.at("$main"), main.at("$main")), data={})
        )
    assert "S curve" in await main.hover("$smoothstep")


async def test_a_long_chain_of_unknown_members_is_answered(editor):
    main = await editor.open("a.frag", "#version 450\nvoid main() { nothing" + ".x()" * 60 + ".last; }\n")
    assert await main.hover(".$last") is None
