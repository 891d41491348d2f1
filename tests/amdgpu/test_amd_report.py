"""The report's figures, the ELF file, and what happens when code cannot be made."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import reference
from amd_shaders import binary, fragment, report
from llvm_tools import check_against_llvm_mc, llvm_mc, program

import shadewright as sw
from shadewright.amdgpu import llvm
from shadewright.amdgpu.gpus import GPUS
from shadewright.amdgpu.listing import Line
from shadewright.amdgpu.liveness import count_live_registers
from shadewright.amdgpu.lower.shader import Site

BUFFER = "layout(binding = 0) buffer B { vec4 data[]; };\n"
# Twenty vectors must all be held while the buffer is overwritten.
HUNGRY = f"""layout(local_size_x = 64) in; {BUFFER}
void main() {{
    uint i = gl_GlobalInvocationID.x; vec4 kept[20];
    [[unroll]] for (int n = 0; n < 20; n++) kept[n] = data[i + n * 64];
    [[unroll]] for (int n = 0; n < 20; n++) data[i * n] = kept[19 - n];
    data[0].x = 1;
}}"""
SHARED = f"""layout(local_size_x = 64) in; {BUFFER} shared vec4 tile[2000];
void main() {{ uint i = gl_GlobalInvocationID.x; tile[i] = data[i]; barrier(); data[i] = tile[i ^ 1]; }}"""
SIMPLE = fragment("layout(binding = 0) uniform sampler2D t;", ["texture(t, v.xy) * w"])


@pytest.mark.parametrize("gpu", ["gfx600", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1102", "gfx1201"])
def test_occupancy_and_its_limit(gpu):
    for wave in GPUS[gpu].wave_sizes:
        hungry = report(HUNGRY, "comp", gpu, wave)
        assert hungry.vgprs > 80
        assert hungry.occupancy == min(GPUS[gpu].waves_by_vgprs(hungry.vgprs, wave), hungry.max_occupancy)
        assert hungry.limited_by == ("VGPRs" if hungry.occupancy < hungry.max_occupancy else "hardware")
    shared, simple = report(SHARED, "comp", gpu), report(SIMPLE, "frag", gpu)
    assert (shared.lds_bytes, shared.limited_by) == (32000, "LDS")
    assert (simple.occupancy, simple.limited_by) == (GPUS[gpu].max_waves, "hardware")


def test_llvm_knows_every_listed_gpu():
    for gpu in GPUS:
        result = report("void main() {}", "comp", gpu)
        assert f"amdpal--{gpu}" in result.assembly
        assert result.occupancy <= result.max_occupancy


def test_the_busiest_lines_are_those_that_hold_the_array():
    result = report(HUNGRY, "comp")
    assert all("kept[" in line.text and line.live > 80 for line in result.busiest_lines(2))
    assert result.source_lines[-1].live < 10


def test_a_large_array_goes_to_scratch():
    before = "float a[300]; [[dont_unroll]] for (int i = 0; i < 300; i++) a[i] = i * v.x;"
    assert report(fragment("", ["a[p.x]"], before), "frag").scratch_bytes >= 1200


@pytest.mark.parametrize(
    "listing",
    [
        "2 v_add_f32 v2, v0, v1 | 1 v_mul_f32 v0, v2, v2 | 1 exp mrt0 v0, off, off, off | 0 s_endpgm",
        # A loop keeps v0 alive to its end.
        "2 v_mov_b32 v1, 0 | 2 .LBB0_1: | 2 v_fmac_f32 v1, v0, v0 | 2 s_cbranch_scc1 .LBB0_1 | 1 ds_write_b32 v1, v1",
        # The lanes that are switched off keep their v1.
        "2 v_mov_b32 v1, 0 | 2 s_and_saveexec_b32 s0, vcc_lo | 1 v_mov_b32 v1, v0 | 1 s_or_b32 exec_lo, exec_lo, s0"
        " | 1 buffer_store_dword v1, off, s[0:3], 0",
        "4 image_load v[2:5], [v0, v1], s[0:7] | 4 v_dual_add_f32 v0, v2, v3 :: v_dual_mul_f32 v1, v4, v5"
        " | 2 v_cmpx_lt_f32 v0, v1",
    ],
)
def test_live_registers(listing):
    rows = [row.split(" ", 1) for row in listing.split(" | ")]
    lines = [Line(text, Site()) for _, text in rows]
    count_live_registers(lines)
    assert [line.live for line in lines] == [int(count) for count, _ in rows]


@pytest.mark.parametrize("gpu", ["gfx900", "gfx1030", "gfx1201"])
def test_the_elf_file_holds_the_listed_code(gpu, tmp_path):
    def dump(data):
        (tmp_path / "code.o").write_bytes(data)
        command = [program("llvm-objdump"), "-dt", f"--mcpu={gpu}", "code.o"]
        text = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
        return int(re.search(r"\.text\s+(\w+) main", text)[1], 16), text.partition("<main>:")[2]

    result = report(SIMPLE, "frag", gpu)
    size, code = dump(result.elf)
    assert size == result.code_bytes
    assert "image_sample" in code
    assert code == dump(llvm_mc(result.assembly, gpu, "-filetype=obj", wave=result.wave))[1]


def test_descriptors_are_scalar_unless_they_differ_between_lanes():
    def code(index):
        source = fragment("layout(binding = 0) uniform sampler2D t[8];", [f"texture(t[{index}], v.xy)"])
        return report(source, "frag").assembly

    assert "s_load_dwordx8" in code("p.x")
    assert "saveexec" not in code("p.x")
    assert "s_load_dwordx8" not in code("nonuniformEXT(p.x)")
    assert "s_cbranch_execnz" in code("nonuniformEXT(p.x)")


def test_tables_are_read_lane_by_lane_when_the_index_differs():
    source = fragment("layout(push_constant) uniform P { mat4 m; };", ["m[p.x]", "interpolateAtSample(v, p.y)"])
    assert "readfirstlane" not in report(source, "frag").assembly


def test_an_unset_variable_does_not_delete_the_shader():
    before = "bool unset; float a[4]; if (unset) x = w; if (a[p.x] > 0) x *= 2;"
    result = report(fragment("vec4 x = vec4(1);", ["x", "v"], before), "frag")
    assert "exp mrt1" in result.assembly


@pytest.mark.parametrize(
    ("source", "stage", "instruction"),
    [
        (
            "layout(buffer_reference) buffer Node; layout(buffer_reference) buffer Node { Node next; int value; };"
            "layout(push_constant) uniform P { Node n; };"
            "void main() { for (Node at = n; uint64_t(at) != 0; at = at.next) atomicAdd(at.value, 1); }",
            "comp",
            "global_atomic_add",
        ),
        (
            "layout(location = 0, xfb_buffer = 1, xfb_offset = 8) out vec2 kept; void main() { kept = vec2(gl_DrawID); }",
            "vert",
            "buffer_store_dwordx2",
        ),
    ],
)
def test_features_that_the_driver_cannot_run_still_assemble(source, stage, instruction):
    result = report(source, stage)
    check_against_llvm_mc(result)
    assert instruction in result.assembly


@pytest.mark.parametrize(
    ("source", "stage", "gpu", "message"),
    [
        ("void main() { gl_Position = vec4(1); }", "vert", "gfx1100", "NGG"),
        ("layout(vertices = 3) out; void main() {}", "tesc", "gfx900", "this is a TessellationControl shader"),
        (SHARED.replace("2000", "3000"), "comp", "gfx600", "shared memory of 48000 bytes"),
        ("layout(local_size_x = 64, local_size_y = 64) in; void main() {}", "comp", "gfx900", "4096 invocations"),
        (
            "#version 460\n#extension GL_EXT_fragment_shading_rate : enable\nlayout(location = 0) out int o;\n"
            "void main() {\n o = gl_ShadingRateEXT; }",
            "frag",
            "gfx1030",
            r":5: error: the built-in ShadingRateKHR is not supported in gfx1030 code",
        ),
    ],
)
def test_refusals_say_why(source, stage, gpu, message):
    with pytest.raises(sw.CompileError, match=message):
        report(source, stage, gpu)


def test_a_module_that_is_not_valid_gets_an_error():
    text = reference.disassemble(binary(SIMPLE.replace("* w", "* 7"), "frag"))
    damaged = re.sub(r"(OpStore %o0) \S+", r"\1 %float_7", text)
    with pytest.raises(sw.CompileError, match=r"word \d+: OpStore"):
        sw.to_amdgpu(sw.Module.from_bytes(reference.assemble(damaged)))


def test_targets_that_do_not_exist():
    with pytest.raises(ValueError, match="unknown GPU 'gfx1999'"):
        report(SIMPLE, "frag", "gfx1999")
    with pytest.raises(ValueError, match="waves of 64, not 32"):
        report(SIMPLE, "frag", "gfx900", 32)


def test_llvm_aborting_costs_one_request():
    wrong_generation = """define amdgpu_ps float @main(i32 inreg %m) {
        %v = call float @llvm.amdgcn.lds.param.load(i32 0, i32 0, i32 %m)
        ret float %v }"""
    with pytest.raises(sw.CompileError, match="LLVM could not compile this shader: Cannot select"):
        llvm.run("assembly", llvm.run("optimize", wrong_generation, "gfx900", 64), "gfx900", 64)
    assert report(SIMPLE, "frag").code_bytes > 0


def test_the_module_is_left_alone_and_threads_can_share_it():
    data = binary(SIMPLE, "frag")
    module = sw.Module.from_bytes(data)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda gpu: sw.to_amdgpu(module, gpu=gpu), ["gfx900", "gfx1100"])
    assert (first.images[0].encoding, second.wave) == ("gfx8", 32)
    assert module.to_bytes() == data


def test_feedback_offsets_are_not_the_layout_of_an_output():
    source = """layout(location = 0) in vec4 v;
    layout(location = 0) out A { layout(xfb_offset = 0) vec4 a; vec4 b; layout(xfb_offset = 16) vec4 c; };
    void main() { a = v; b = v * 2.0; c = v * 3.0; gl_Position = v; }"""
    assert sorted(key for key in report(source, "vert").interface.exports.values() if key != "position") == [0, 1, 2]
