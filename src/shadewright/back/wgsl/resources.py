"""Declares buffers, textures and samplers, and gives each a binding."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.bindings import TargetBinding
from shadewright.back.expr import Expr
from shadewright.back.names import words_in
from shadewright.back.spellings import word_end
from shadewright.back.types import is_combined, is_decorated, is_opaque, is_storage_buffer, pointee
from shadewright.back.wgsl.writer import WgslWriter
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import without_arrays
from shadewright.spirv.spec import Decoration, ExecutionModel, Op, StorageClass

RESOURCE_STORAGE: Final = (
    StorageClass.UniformConstant,
    StorageClass.Uniform,
    StorageClass.StorageBuffer,
    StorageClass.PushConstant,
)
# The bindings that we add depend only on the resource's own, so that stages which are compiled apart agree.
# They stay below 1000, which is WebGPU's limit.
_ELEMENTS: Final = 100
_ELEMENTS_APART: Final = 16
_SAMPLERS: Final = 500
_PUSH_CONSTANTS: Final = 999
_FEW: Final = 32  # names, for which searching the code beats splitting it


@final
class _Resource:
    def __init__(self, source: Inst, variable: Inst, wish: int, role: str) -> None:
        self.source = source
        self.variable = variable  # the source, or one of its elements
        self.group = source.decoration(Decoration.DescriptorSet, default=0)
        self.wish = wish
        self.role = role
        self.binding = -1


def declare_resources(writer: WgslWriter) -> dict[TargetBinding, str]:
    """Returns the declarations."""
    program = writer.program
    resources = _resources(writer)
    taken: dict[tuple[int, int], _Resource] = {}
    for own in [True, False]:
        for resource in resources:
            if resource.wish >= 0 and own == (resource.wish == resource.source.decoration(Decoration.Binding)):
                first = taken.setdefault((resource.group, resource.wish), resource)
                if first is resource:
                    resource.binding = resource.wish
                elif first.variable not in program.used and resource.variable in program.used and own:
                    taken[resource.group, resource.wish] = resource
                    resource.binding = resource.wish
                elif own and resource.variable in program.used:
                    _check_alias(writer, first.variable, resource.variable)
    free = 0
    declared: dict[TargetBinding, str] = {}
    for resource in resources:
        if resource.variable in program.used:
            while resource.binding < 0:
                if taken.setdefault((resource.group, free), resource) is resource:
                    resource.binding = free
                free += 1
            text = _declare(writer, resource)
            declared[writer.bindings[-1]] = text
    return declared


def drop_unread(writer: WgslWriter, declared: dict[TargetBinding, str]) -> None:
    """Such as the sampler of a texture that is only fetched from. An automatic layout has no entry for these."""
    if not declared:
        return
    code = "".join(writer.functions)
    if len(declared) > _FEW:
        words = set(words_in(code))
        unread = {binding for binding in declared if binding.name not in words}
    else:
        unread = {binding for binding in declared if not _mentions(code, binding.name)}
    if unread:
        texts = {declared[binding] for binding in unread}
        writer.declarations = [text for text in writer.declarations if text not in texts]
        writer.bindings = [binding for binding in writer.bindings if binding not in unread]


def _mentions(code: str, name: str) -> bool:
    at = code.find(name)
    while at >= 0 and (code[at - 1] not in " ([&!~-" or word_end(code, at) != at + len(name)):
        at = code.find(name, at + 1)
    return at >= 0


def _resources(writer: WgslWriter) -> list[_Resource]:
    """Unused ones too, which keep their bindings free."""
    split = writer.facts.elements
    parts = {element for elements in split.values() for element in elements}
    resources: list[_Resource] = []
    for source in writer.program.module.globals:
        if source.op != Op.Variable or source.words[0] not in RESOURCE_STORAGE or source in parts:
            continue
        binding = source.decoration(Decoration.Binding)
        if source.words[0] == StorageClass.PushConstant:
            binding = _PUSH_CONSTANTS
        for index, variable in enumerate(split.get(source, [source])):
            wish = _ELEMENTS + _ELEMENTS_APART * binding + index if index and binding >= 0 else binding
            if is_combined(pointee(variable)):
                resources.append(_Resource(source, variable, wish, "texture"))
                resources.append(_Resource(source, variable, wish + _SAMPLERS if wish >= 0 else -1, "sampler"))
            else:
                resources.append(_Resource(source, variable, wish, ""))
    return resources


def _check_alias(writer: WgslWriter, first: Inst, second: Inst) -> None:
    """WebGPU lets one buffer or texture be bound twice only if it is just read."""
    written = first in writer.facts.written or second in writer.facts.written
    if written and is_storage_buffer(first) == is_storage_buffer(second):
        raise writer.lacks("two views of one binding that is written", second)


def _declare(writer: WgslWriter, resource: _Resource) -> str:
    variable = resource.variable
    writer.origin = variable.origin
    type = writer.stored_type(variable)
    members: list[str] = []
    space = ""
    if variable.words[0] == StorageClass.UniformConstant:
        if not is_opaque(type):
            raise writer.lacks("uniforms outside a block; compile for Vulkan, which gathers them into one")
        spelt = writer.handle_type(variable, resource.role == "sampler")
    elif variable in writer.facts.rows:
        space = "<uniform>"
        spelt = writer.struct_name(type, f"    words: array<vec4u, {writer.facts.rows[variable]}>,\n", "}")
    else:
        space = "<uniform>"
        if is_storage_buffer(variable):
            space = "<storage, read_write>" if may_write(writer, variable) else "<storage, read>"
        spelt = writer.type_name(type)
        members = [writer.members(type)[index] for index in writer.facts.members[variable]]
    if resource.role == "sampler":
        name = writer.names.claim(writer.values[variable.mark].expr.text + "_sampler", variable)
        writer.samplers[variable] = Expr(name)
    else:
        name = writer.names.claim(variable.name or _block_instance(without_arrays(type).name), variable)
        writer.bind_memory(variable, name)
    place = f"@group({resource.group}) @binding({resource.binding})"
    writer.declarations.append(f"{place} var{space} {name}: {spelt};\n")
    binding = TargetBinding(resource.source, name, place, resource.group, resource.binding)
    binding.role = resource.role
    binding.members = members
    writer.bindings.append(binding)
    return writer.declarations[-1]


def _block_instance(block: str) -> str:
    """For a block that has no instance name."""
    return "uniforms" if block == "gl_DefaultUniformBlock" else block[:1].lower() + block[1:] or "resource"


def may_write(writer: WgslWriter, variable: Inst) -> bool:
    """Whether a storage buffer or texture is declared as writable. A vertex shader can have no such thing."""
    written = variable in writer.facts.written
    if writer.program.stage != ExecutionModel.Vertex:
        return written or not is_decorated(variable, Decoration.NonWritable)
    if written:
        raise writer.lacks("a vertex shader that writes to a buffer or image", variable)
    return False
