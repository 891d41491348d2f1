import pytest

from shadewright.front.glsl import builtin_functions, builtin_variables
from shadewright.front.glsl.tables import descriptions, words
from shadewright.front.glsl.tables.variables import BLOCKS


def test_every_glsl_name_is_described():
    members = [name for block in BLOCKS.values() for name in block[3]]
    names = [*builtin_functions.function_names(), *filter(None, builtin_variables.variable_names()), *members]
    assert [name for name in names if not descriptions.describe(name)] == []
    qualifiers = [*words.QUALIFIERS, *words.CONTROL_ATTRIBUTES, *words.FUNCTION_ATTRIBUTES]
    assert [word for word in qualifiers if not descriptions.describe_word(word)] == []
    layouts = [*words.LAYOUTS, *(key.split()[1] for key in words.MODES), *words.FORMATS]
    assert [name for name in layouts if not descriptions.describe_layout(name)] == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("acos", "The angle in radians whose cosine is x. Undefined outside -1 to 1."),
        ("subgroupExclusiveMax", "Gives the maximum over the active invocations before this one."),
        ("textureLodOffset", "Samples a texture, at a given level of detail, moved by whole texels."),
        ("gl_MaxDrawBuffers", "The implementation's upper limit on draw buffers."),
    ],
)
def test_a_family_describes_each_member(name, text):
    assert descriptions.describe(name) == text
