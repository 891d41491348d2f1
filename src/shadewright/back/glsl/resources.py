"""Declares blocks, textures, images, samplers and the other global variables that are not inputs or outputs."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.bindings import TargetBinding
from shadewright.back.expr import Expr, field
from shadewright.back.glsl.dialect import Dialect
from shadewright.back.glsl.packing import BY_ROW, SCALAR, STD140, STD430, Plan
from shadewright.back.glsl.tables.variables import ACCESS, ES_FORMATS, FORMATS, STORAGE
from shadewright.back.glsl.textures import array_sizes, handle_declarator, sampler_key
from shadewright.back.glsl.units import Units
from shadewright.back.glsl.writer import GlslWriter, padding, unlike
from shadewright.back.images import ImageType
from shadewright.back.names import member_names
from shadewright.back.types import is_decorated, is_opaque, is_storage_buffer, pointee
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import is_array, round_up, without_arrays
from shadewright.spirv.spec import Decoration, Dim, MemoryModel, Op, StorageClass

_DEFAULT_BLOCK: Final = "gl_DefaultUniformBlock"  # where compilers for Vulkan gather loose uniforms
_ACCESS: Final = list(ACCESS.items())
_BLOCK_STORAGE: Final = (
    StorageClass.Uniform,
    StorageClass.StorageBuffer,
    StorageClass.PushConstant,
    StorageClass.ShaderRecordBufferKHR,
)
_RAY_DATA: Final = {  # those that share their locations
    StorageClass.RayPayloadKHR: 0,
    StorageClass.IncomingRayPayloadKHR: 0,
    StorageClass.CallableDataKHR: 1,
    StorageClass.IncomingCallableDataKHR: 1,
}


def block_key(variable: Inst, dialect: Dialect) -> tuple[Inst, bool] | None:
    """What `Packing` knows a variable by, if it is declared as a block with a layout."""
    storage = variable.words[0]
    block = without_arrays(pointee(variable))
    if storage not in _BLOCK_STORAGE and not (storage == StorageClass.Workgroup and block.has(Decoration.Block)):
        return None
    if is_storage_buffer(variable):
        return block, True
    if not dialect.has("uniform blocks") or (block.name == _DEFAULT_BLOCK and not dialect.vulkan):
        return None
    return block, dialect.vulkan and storage != StorageClass.Uniform


def address_block(address: Inst) -> Inst:
    """What a type of address points to, as a block. Anything else becomes the member `value` of one."""
    target = address.args[0]
    if target.has(Decoration.Block):
        return target
    block = Inst(Op.TypeStruct, None, [target], [])
    block.add_name("value", 0)
    return block


def layout(qualifiers: list[str]) -> str:
    return f"layout({', '.join(qualifiers)}) " if qualifiers else ""


@final
class Resources:
    def __init__(self, writer: GlslWriter) -> None:
        self.writer = writer
        self.dialect = writer.dialect
        program = writer.program
        self.units = None if self.dialect.vulkan else Units(program.module.globals)
        # Vulkan's memory model makes each access visible by itself, which GLSL can only say of a whole variable.
        self.coherent = program.module.memory_model[0].words[1] == MemoryModel.Vulkan
        self.uses: dict[Inst, list[tuple[Inst | None, bool]]] = {}  # of each texture that OpenGL must combine
        self.scalars: dict[tuple[Inst, int], list[str]] = {}  # that stand for a block's member
        self.ray_locations: list[tuple[int, int]] = []  # that are taken, with their kind
        for texture, sampler, compares in [] if self.dialect.vulkan else writer.survey.pairs():
            self.uses.setdefault(texture, []).append((sampler, compares))

    def declare(self, variable: Inst) -> None:
        writer = self.writer
        storage = variable.words[0]
        type = pointee(variable)
        key = block_key(variable, self.dialect)
        if key is not None:
            self._block(variable, writer.packing.plans[key])
        elif storage == StorageClass.UniformConstant and is_opaque(type):
            self._handle(variable)
        elif storage in _BLOCK_STORAGE:
            self._dissolved_block(variable)
        elif storage == StorageClass.UniformConstant:
            self._loose_uniform(variable)
        elif storage == StorageClass.AtomicCounter:
            writer.need("atomic counters")
            place = [f"binding = {variable.decoration(Decoration.Binding, default=0)}"]
            place.append(f"offset = {variable.decoration(Decoration.Offset, default=0)}")
            name = self._bind(variable, "counter")
            writer.declarations.append(f"{layout(place)}uniform atomic_uint {name}{array_sizes(writer, type)};\n")
            self._record(variable, name, place, variable.decoration(Decoration.Binding, default=0))
        elif storage not in STORAGE or (storage == StorageClass.Workgroup and not writer.program.has_workgroups()):
            raise writer.lacks("variables of this storage class in this stage")
        elif storage == StorageClass.Workgroup and variable.args:
            writer.need("zeroed shared memory")
            writer.declarations.append(f"shared {writer.typed(type, self._bind(variable, 'v'), variable)} = {{}};\n")
        else:
            start = self._ray_location(variable) if storage in _RAY_DATA else ""
            writer.declare_global(start + STORAGE[storage], variable, self._bind(variable, "v"))

    def _bind(self, variable: Inst, otherwise: str) -> str:
        name = self.writer.names.claim(variable.name or otherwise, variable)
        self.writer.bind(variable, Expr(name))
        return name

    def _ray_location(self, variable: Inst) -> str:
        kind = _RAY_DATA[variable.words[0]]
        location = variable.decoration(Decoration.Location, default=0)
        while (kind, location) in self.ray_locations:
            location += 1
        self.ray_locations.append((kind, location))
        self.writer.locations[variable] = location
        return f"layout(location = {location}) "

    def _record(self, variable: Inst, name: str, place: list[str], number: int) -> TargetBinding:
        group = variable.decoration(Decoration.DescriptorSet) if self.dialect.vulkan else -1
        binding = TargetBinding(variable, name, ", ".join(place), group, number)
        self.writer.bindings.append(binding)
        return binding

    def _number(self, variable: Inst) -> int:
        return variable.decoration(Decoration.Binding) if self.units is None else self.units.numbers.get(variable, -1)

    def _place(self, variable: Inst, number: int) -> list[str]:
        if number < 0 or not self.dialect.has("bindings"):
            return []
        group = variable.decoration(Decoration.DescriptorSet) if self.dialect.vulkan else -1
        return ([f"set = {group}"] if group >= 0 else []) + [f"binding = {number}"]

    def _access(self, variable: Inst) -> list[str]:
        words = [word for decoration, word in _ACCESS if is_decorated(variable, decoration)]
        return ["coherent"] + words if self.coherent and "coherent" not in words else words

    # Uniforms outside blocks.

    def _loose_uniform(self, variable: Inst) -> None:
        writer = self.writer
        writer.need("initial values of uniforms" if variable.args else "uniforms outside blocks")
        location = variable.decoration(Decoration.Location)
        place = [f"location = {location}"] if location >= 0 and self.dialect.has("uniform locations") else []
        name = self._bind(variable, "value")
        writer.declare_global(layout(place) + "uniform ", variable, name)
        self._record(variable, name, place, -1)

    def _dissolved_block(self, variable: Inst) -> None:
        """A block's members stay where OpenGL's names put them: in a struct if it has an instance name, else loose."""
        writer = self.writer
        block = pointee(variable)
        if variable.name and not (_is_cbuffer(variable) and block.op == Op.TypeStruct):
            name = self._bind(variable, "")
            writer.declare_global("uniform ", variable, name)
            self._record(variable, name, [], -1).members = writer.members(without_arrays(block))
            return
        names = self._global_members(variable, block)
        for index, name in enumerate(names):
            writer.declarations.append(f"uniform {writer.typed(block.args[index], name, block, index)};\n")
        self._record(variable, "", [], -1).members = names

    def _global_members(self, variable: Inst, block: Inst) -> list[str]:
        writer = self.writer
        names = [writer.names.claim(name or f"m{at}", variable) for at, name in enumerate(member_names(block))]
        writer.bind(variable, Expr("")).parts = [Expr(name) for name in names]
        return names

    def _handle(self, variable: Inst) -> None:
        writer = self.writer
        type = pointee(variable)
        inner = without_arrays(type)
        if inner.op == Op.TypeSampler and not self.dialect.vulkan:
            writer.bind(variable, Expr(""))
        elif variable in self.uses:
            self._combinations(variable)
        else:
            number = self._number(variable)
            place = self._place(variable, number)
            qualifiers = place.copy()
            access = ""
            if inner.op == Op.TypeImage and inner.words[0] == Dim.SubpassData and self.dialect.vulkan:
                index = variable.decoration(Decoration.InputAttachmentIndex, default=0)
                qualifiers.insert(0, f"input_attachment_index = {index}")
            elif inner.op == Op.TypeImage and ImageType(inner).storage:
                access = self._image_qualifiers(variable, ImageType(inner), qualifiers)
            name = self._bind(variable, "resource")
            text = handle_declarator(writer, variable, type, name, variable in writer.survey.compared)
            writer.declarations.append(f"{layout(qualifiers)}uniform {access}{text};\n")
            self._record(variable, name, place, number)

    def _image_qualifiers(self, variable: Inst, image: ImageType, qualifiers: list[str]) -> str:
        """Adds the format to `qualifiers`. Returns the words for access, with any that the format calls for."""
        writer = self.writer
        words = self._access(variable)
        format = FORMATS[image.format]
        reads = variable in writer.survey.read
        if image.format:
            qualifiers.append(format)
        if format not in ES_FORMATS:
            writer.need("this image format" if image.format else "an image that has no format")
        if reads and not image.format:
            writer.need("reading an image that has no format")
        elif not image.format or (self.dialect.es and not format.startswith("r32")):
            if reads and variable in writer.survey.written:
                raise writer.lacks("reading and writing one image of this format")
            word = "readonly" if reads else "writeonly"
            words += [word] if word not in words else []
        return "".join([word + " " for word in words])

    def _combinations(self, texture: Inst) -> None:
        """OpenGL gets one sampler for each pair. A texture that is in only one keeps its name."""
        writer = self.writer
        uses = self.uses[texture]
        pairs: dict[tuple[str, bool], Inst | None] = {}
        for handle, compares in uses:
            if handle is not None:
                sampler, key = sampler_key(writer, handle)
                pairs[key, compares] = sampler
        ordered = [pair for pair in pairs if not pair[1]]
        if not ordered and any(handle is None for handle, _ in uses):
            ordered.append(("", False))  # for fetches
        ordered += [pair for pair in pairs if pair[1]]
        for position, pair in enumerate(ordered):
            sampler = pairs.get(pair)
            wanted = texture.name or "resource"
            if len(ordered) > 1 and sampler is not None:
                wanted += f"_{sampler.name or 'sampler'}{pair[0].partition(' ')[0]}"
            name = writer.pairs[texture, pair[0], pair[1]] = writer.names.claim(wanted, texture)
            number = self._number(texture)
            if position == 0:
                writer.bind(texture, Expr(name))
            elif number >= 0 and self.units is not None:
                number = self.units.spare(texture)
            place = self._place(texture, number)
            text = handle_declarator(writer, texture, pointee(texture), name, pair[1])
            writer.declarations.append(f"{layout(place)}uniform {text};\n")
            self._record(texture, name, place, number).role = "texture"
            if sampler is not None:
                self._record(sampler, name, place, number).role = "sampler"

    # Blocks.

    def _block(self, variable: Inst, plan: Plan | None) -> None:
        writer = self.writer
        storage = variable.words[0]
        type = pointee(variable)
        block = without_arrays(type)
        is_buffer = is_storage_buffer(variable) or storage == StorageClass.ShaderRecordBufferKHR
        writer.blocks.add(block)
        number = self._number(variable)
        place = self._place(variable, number)
        if storage == StorageClass.PushConstant and self.dialect.vulkan:
            place = ["push_constant"]
        elif storage == StorageClass.ShaderRecordBufferKHR:
            place = ["shaderRecordEXT"]
        words = ["uniform"]
        if is_buffer:
            writer.need("storage buffers")
            words = self._access(variable) + ["buffer"]
        elif storage == StorageClass.Workgroup:
            writer.need("blocks of shared memory")
            words = ["shared"]
        # DXC names a block after its kind, and leaves the name that the host binds by to the variable.
        borrows = block.name.startswith("type.") or not block.name or (block.name == variable.name)
        name = writer.names.claim(variable.name or "Block" if borrows else block.name)
        anonymous = not variable.name or (borrows and (_is_cbuffer(variable) or block.name == variable.name))
        instance = ""
        if not anonymous or plan is None or is_array(type):
            instance = writer.names.claim(f"{name}_data" if borrows or not variable.name else variable.name, variable)
        binding = self._record(variable, name, place, number)
        if plan is None:
            writer.bind(variable, Expr(instance))
            rows = max(round_up(writer.packing.layouts.of(block).size, 16) // 16, 1)
            members = "    uint words[];\n" if is_storage_buffer(variable) else f"    uvec4 words[{rows}];\n"
            rules = STD430 if is_storage_buffer(variable) else STD140
        else:
            binding.members = writer.members(block) if instance else self._global_members(variable, block)
            if instance:
                value = writer.bind(variable, Expr(instance))
                value.parts = [field(value.expr, member) for member in binding.members if type is block]
            members = self._members(block, plan, binding.members, words, not instance)
            for index in plan.split:
                scalars = self.scalars[block, index]
                lanes = [field(Expr(instance), each) if instance else Expr(each) for each in scalars]
                writer.values[variable.mark].parts[index] = writer.construct(block.args[index], lanes)
                binding.members = binding.members[:index] + scalars[:1] + binding.members[index + 1 :]
            rules = plan.rules
            if rules == SCALAR or (rules == STD430 and storage == StorageClass.Uniform and not is_buffer):
                writer.need("scalar block layout")
        end = f" {instance}{array_sizes(writer, type)}" if instance else ""
        writer.declarations.append(f"{layout(place + [rules])}{' '.join(words)} {name} {{\n{members}}}{end};\n")

    def _members(self, block: Inst, plan: Plan, names: list[str], words: list[str], are_global: bool) -> str:
        writer = self.writer
        lines: list[str] = []
        for position, index in enumerate(plan.members):
            for count in plan.gaps[position]:
                lines.append(padding(self._extra(f"_pad{len(lines)}", names, are_global), count))
            qualifiers = [f"offset = {plan.offsets[position]}"] if plan.offsets[position] >= 0 else []
            if plan.orders[position] == BY_ROW:
                qualifiers.append("row_major")
            start = layout(qualifiers)
            if words[-1] == "buffer":
                for kind, word in _ACCESS:
                    if writer.has(block, kind, index) and word not in words:
                        start += word + " "
            type = block.args[index]
            declared = [names[index]]
            if index in plan.split:
                wanted = [f"{names[index].rstrip('_')}_{lane}" for lane in "xyzw"[: type.words[0]]]
                declared = self.scalars[block, index] = [self._extra(each, names, are_global) for each in wanted]
                type = type.args[0]
            for name in declared:
                lines.append(f"    {start}{writer.typed(type, name, block, index)};\n")
                start = ""
        return "".join(lines) or padding("_pad", 1)

    def _extra(self, wanted: str, members: list[str], is_global: bool) -> str:
        """The name for a member that the module does not have."""
        return self.writer.names.claim(wanted) if is_global else unlike(wanted, members)

    def define_addresses(self, blocks: dict[Inst, Inst]) -> None:
        """Defines the block behind each type of address that was named, and those that they name in turn."""
        writer = self.writer
        for address in writer.addresses:  # grows as it goes
            block = blocks[address]
            plan = writer.packing.plans[block, True]
            if plan is None:
                raise writer.lacks("the layout of the memory behind this buffer address", block)
            if plan.rules == SCALAR:
                writer.need("scalar block layout")
            alignment = max(writer.survey.alignments.get(address, 1), plan.layout.alignment)
            start = layout(["buffer_reference", f"buffer_reference_align = {alignment}", plan.rules])
            words = ["coherent", "buffer"] if self.coherent else ["buffer"]
            members = self._members(block, plan, writer.members(block), words, False)
            writer.declarations.append(f"{start}{' '.join(words)} {writer.type_name(address)} {{\n{members}}};\n")


def _is_cbuffer(variable: Inst) -> bool:
    return without_arrays(pointee(variable)).name == "type." + variable.name
