"""What reflection reports. Sizes, offsets and strides are in bytes; whatever does not apply is None or empty."""

from __future__ import annotations

from dataclasses import dataclass, field

from shadewright._shim import Any
from shadewright.reflect.plain import json_text, plain


@dataclass
class Member:
    """A member of a block or struct."""

    name: str
    offset: int  # within the struct that holds it
    size: int  # a runtime array counts as empty
    type: str  # as GLSL spells it: "vec3", "Light[4]"
    absolute_offset: int  # within the block, in the first element of any arrays around it
    scalar: str | None = None  # "float32", "uint8", ...; "uint64" for a pointer
    rows: int | None = None  # a vector's components
    columns: int | None = None
    array: list[int] = field(default_factory=list)  # lengths, outermost first; 0 for a runtime array
    array_stride: int | None = None  # of the outermost
    array_strides: list[int] = field(default_factory=list)
    matrix_stride: int | None = None
    row_major: bool | None = None
    struct: str | None = None
    members: list[Member] = field(default_factory=list)
    pointee: str | None = None  # of a buffer reference; a struct is in Reflection.referenced_structs


@dataclass
class Struct:
    name: str
    size: int
    members: list[Member]


@dataclass
class TargetName:
    """How a target language's text declares something. A combined image sampler may become two of these."""

    name: str
    place: str | None = None  # as printed: "t0, space1", "TEXCOORD2", "@location(1)"
    role: str | None = None  # "texture" or "sampler"
    set: int | None = None
    binding: int | None = None
    members: list[str] = field(default_factory=list)


@dataclass
class Image:
    dimension: str  # "2D", "Cube", "Buffer", ...
    arrayed: bool
    multisampled: bool
    depth: bool
    scalar: str | None
    format: str | None  # "Rgba8", ...


@dataclass
class Resource:
    """A descriptor, or an array of them, or a block of push constants."""

    name: str  # the variable's, or else the block's
    kind: str  # "uniform_buffer", "storage_image", "push_constant", ...
    type: str
    set: int | None = None
    binding: int | None = None
    location: int | None = None  # of an OpenGL uniform
    array: list[int] = field(default_factory=list)
    count: int = 1  # of descriptors; 0 for a runtime array
    access: str | None = None  # as declared: "read", "write", "read_write" or "none"
    block: str | None = None
    size: int | None = None
    members: list[Member] = field(default_factory=list)
    image: Image | None = None
    input_attachment_index: int | None = None
    used_by: list[str] = field(default_factory=list)  # the entry points whose code refers to it
    target: list[TargetName] = field(default_factory=list)

    def member(self, path: str) -> Member:
        """By name; `"sun.colour"` looks inside a struct."""
        members = self.members
        for name in path.split("."):
            found = next((member for member in members if member.name == name), None)
            if found is None:
                raise KeyError(f"'{self.name}' has no member '{path}'")
            members = found.members
        return found  # type: ignore[return-value]


@dataclass
class Varying:
    """A stage's input or output, or a member of one."""

    name: str
    type: str
    location: int | None = None
    component: int | None = None
    index: int | None = None  # for dual-source blending
    built_in: str | None = None
    semantic: str | None = None
    qualifiers: list[str] = field(default_factory=list)  # "Flat", "Patch", ...
    used: bool = True
    members: list[Varying] = field(default_factory=list)
    target: list[TargetName] = field(default_factory=list)


@dataclass
class SpecializationConstant:
    name: str
    id: int
    type: str
    size: int
    default: bool | int | float
    target: list[TargetName] = field(default_factory=list)


@dataclass
class EntryPoint:
    name: str
    stage: str  # "vert", "frag", "comp", ...
    inputs: list[Varying]
    outputs: list[Varying]
    resources: list[str]  # the names of those that its code refers to, push constants included
    workgroup_size: list[int] | None
    workgroup_size_ids: list[int | None] | None  # the specialisation constants that set it
    modes: dict[str, list[int]]
    target: list[TargetName] = field(default_factory=list)


@dataclass
class DescriptorSet:
    set: int
    bindings: list[Resource]


@dataclass
class Reflection:
    spirv_version: str
    capabilities: list[str]
    extensions: list[str]
    entry_points: list[EntryPoint]
    descriptor_sets: list[DescriptorSet]
    push_constants: list[Resource]
    other_resources: list[Resource]  # with no binding: shader records, OpenGL's loose uniforms
    specialization_constants: list[SpecializationConstant]
    referenced_structs: list[Struct]  # what buffer references point to
    target: str | None = None
    target_additions: list[TargetName] = field(default_factory=list)  # what the target's text declares besides

    @property
    def resources(self) -> list[Resource]:
        bound = [resource for each in self.descriptor_sets for resource in each.bindings]
        return bound + self.push_constants + self.other_resources

    def resource(self, name: str) -> Resource:
        """By the name of the variable or of its block."""
        for resource in self.resources:
            if name in (resource.name, resource.block):
                return resource
        raise KeyError(f"there is no resource '{name}'")

    def to_dict(self) -> dict[str, Any]:
        """Plain data. A field that has a default is left out when it is None or an empty list."""
        data: dict[str, Any] = plain(self)
        return data

    def to_json(self) -> str:
        return json_text(self.to_dict())
