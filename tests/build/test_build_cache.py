import os
import random
import shutil
from pathlib import Path

import pytest
from projects import LIT, OUTPUT, edit, fresh_tree, tree, write

import shadewright as sw
from shadewright.build import driver
from shadewright.build.cache import Cache

DATABASE = Path("../cache/cache-1.sqlite")


def build(**options):
    return sw.build_project(jobs=1, **options)


@pytest.fixture
def built():
    write(LIT)
    build()


def test_nothing_changed_means_nothing_done(built):
    times = {path: path.stat().st_mtime_ns for path in OUTPUT.rglob("*.*")}
    steps = []
    result = build(progress=lambda *step: steps.append(step))
    assert (result.compiled, result.written, steps) == (0, 0, [])
    assert times == {path: path.stat().st_mtime_ns for path in OUTPUT.rglob("*.*")}


def same_size_and_time():
    status = os.stat("second/tint.glsl")
    edit("second/tint.glsl", "0.25", "0.75")
    os.utime("second/tint.glsl", ns=(status.st_atime_ns, status.st_mtime_ns))


CHANGES = {
    "a header, with its size and time kept": (same_size_and_time, 9),
    "a header of some variants": (lambda: edit("shadows.glsl", "0.5", "0.4"), 6),
    "a header earlier on the path": (lambda: write({"first/tint.glsl": "#define tint() vec4(1)\n"}), 9),
    "a comment": (lambda: edit("lit.frag", "void", "// new\nvoid"), 0),
    "a pragma": (lambda: edit("lit.frag", "void", "#pragma STDGL invariant(all)\nvoid"), 9),
    "the version": (lambda: edit("lit.frag", "450", "460"), 9),
    "a flag": (lambda: edit("shaders.toml", "format = 1", "format = 1\noptimize = true"), 9),
    "the environment": (lambda: edit("shaders.toml", "format = 1", 'format = 1\ntarget_env = "vulkan1.2"'), 9),
    "a define": (lambda: edit("shaders.toml", "format = 1", 'format = 1\ndefines.tint = "hue"'), 9),
    "an unused define": (lambda: edit("shaders.toml", "format = 1", "format = 1\ndefines.UNUSED = 1"), 0),
    "a new value": (lambda: edit("shaders.toml", "[1, 2, 3]", "[1, 2, 3, 4]"), 3),
    "an exclusion": (lambda: edit("shaders.toml", "matrix", "exclude = { LIGHTS = 2 }\nmatrix"), 0),
    "an output damaged": (lambda: next(OUTPUT.rglob("*.spv")).write_bytes(b"oops"), 0),
    "the manifest emptied": (lambda: (OUTPUT / "manifest.json").write_text(""), 0),
    "the outputs removed": (lambda: shutil.rmtree(OUTPUT), 0),
    "the cache removed": (lambda: shutil.rmtree(DATABASE.parent), 9),
}


@pytest.mark.parametrize("name", CHANGES)
def test_never_stale(built, name):
    change, compiled = CHANGES[name]
    change()
    assert build().compiled == compiled
    assert tree() == fresh_tree()


def test_another_compiler_shares_nothing(built, monkeypatch):
    monkeypatch.setattr(driver, "compiler_digest", lambda: "other")
    assert build().compiled == 9


def test_a_link_that_changes_what_pragma_once_sees():
    once = "#pragma once\ncolour *= 0.5;\n"
    write(LIT | {"shadows.glsl": '#include "a.glsl"\n#include "b.glsl"\n', "a.glsl": once, "b.glsl": once})
    build()
    os.remove("b.glsl")
    os.symlink("a.glsl", "b.glsl")
    assert build().compiled == 3 and tree() == fresh_tree()


def test_debug_text_follows_comments():
    write(LIT)
    edit("shaders.toml", "format = 1", "format = 1\ndebug = true")
    build()
    edit("shadows.glsl", ";", "; // later")
    build()
    assert tree() == fresh_tree()


@pytest.mark.parametrize("cause", ["#warning careful\n", "#extension GL_NO_such : warn\n"])
def test_warnings_are_repeated_at_their_present_lines(cause):
    write(LIT)
    edit("lit.frag", "layout", cause + "layout")
    first, again = build(), build()
    assert again.compiled == 0 and [str(each) for each in again.warnings] == [str(each) for each in first.warnings]
    edit("lit.frag", cause, "\n" + cause)
    assert [(each.line, each.severity) for each in first.warnings + build().warnings] == [
        (3, "warning"),
        (4, "warning"),
    ]


def test_a_file_that_changes_in_mid_build_poisons_nothing():
    write(LIT)
    expected = fresh_tree()
    build(progress=lambda step, *_: step == "compiling" and write({"shadows.glsl": "colour *= 9.0;\n"}))
    assert tree() == expected
    build()
    assert tree() == fresh_tree() != expected


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_cache_is_harmless(built, seed):
    expected, data, choose = tree(), bytearray(DATABASE.read_bytes()), random.Random(seed)
    for _ in range(4**seed):
        data[choose.randrange(len(data))] ^= 0xFF
    DATABASE.write_bytes(data if seed else b"not a database" * 99)
    shutil.rmtree(OUTPUT)
    build()
    assert tree() == expected
    build()
    assert build().compiled == 0


@pytest.mark.parametrize("old, new", [(b"CREATE TABLE", b"CREATE \xffABLE"), (b"checksum", b"checksun")])
def test_a_damaged_schema_is_replaced(built, old, new):
    DATABASE.write_bytes(DATABASE.read_bytes().replace(old, new))
    assert [len(build().warnings), len(build().warnings), build().compiled] == [1, 0, 0]


def test_a_cache_that_cannot_be_made_is_a_warning():
    write(LIT)
    (warning,) = build(cache="lit.frag/cache").warnings
    assert "cache was not used" in warning.message and tree() == fresh_tree()


def test_the_least_recently_used_entries_go_at_the_limit():
    cache = Cache("../cache", 400_000)
    for index in range(100):
        cache.put({str(index): os.urandom(20_000)})
        assert cache.get(["0"]) and DATABASE.stat().st_size <= 410_000
    assert set(cache.get(map(str, [0, 1, 50, 95, 99]))) == {"0", "95", "99"}
    cache.close()


def test_a_cache_too_small_for_the_build(built):
    for _ in range(2):
        shutil.rmtree(OUTPUT)
        build(cache_size=26_000)
        assert tree() == fresh_tree()
