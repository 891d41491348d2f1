"""Gathers the capabilities and extensions that a module needs, and chooses between alternatives."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.source.diagnostics import CompileError, failure
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.spec import Capability, Op
from shadewright.spirv.tables.needs import MASKS, NEEDS
from shadewright.spirv.words import string_words

_CAPABILITIES: Final = NEEDS["Capability"]
_LAST_VERSION: Final = 0x10600
# The extensions that cannot be declared in SPIR-V 1.0, which the grammar does not say.
_EXTENSION_VERSIONS: Final = {
    "SPV_KHR_vulkan_memory_model": 0x10300,
    "SPV_QCOM_cooperative_matrix_conversion": 0x10300,
    "SPV_KHR_workgroup_memory_explicit_layout": 0x10400,
    "SPV_EXT_mesh_shader": 0x10400,
    "SPV_EXT_shader_invocation_reorder": 0x10400,
    "SPV_NV_shader_invocation_reorder": 0x10400,
    "SPV_NV_cluster_acceleration_structure": 0x10400,
    "SPV_NV_linear_swept_spheres": 0x10400,
    "SPV_QCOM_image_processing": 0x10400,
    "SPV_QCOM_image_processing2": 0x10400,
}


@final
class Declarations:
    """Starts from what the module declares. `write` adds the rest to it."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.capabilities: dict[int, Inst] = {}  # each with the first instruction that needs it
        self.extensions = [inst.string() for inst in module.extensions if inst.op == Op.Extension]
        self._capability_choices: dict[tuple[int, ...], Inst] = {}
        self._extension_choices: dict[tuple[str, ...], None] = {}
        for inst in module.capabilities:
            self.capabilities[inst.words[0]] = inst

    def capability(self, capability: int, user: Inst) -> None:
        if capability not in self.capabilities:
            self.capabilities[capability] = user

    def any_capability(self, choices: tuple[int, ...], user: Inst) -> None:
        self._capability_choices.setdefault(choices, user)

    def extension(self, name: str) -> None:
        if name not in self.extensions:
            self.extensions.append(name)
            self.module.extensions.append(Inst(Op.Extension, None, EMPTY, string_words(name)))

    def enumerant(self, kind: str, word: int, user: Inst) -> None:
        """Notes what the grammar asks for a value of an operand kind, or for an opcode (kind "Op")."""
        if kind not in MASKS:
            self._value(kind, word, user)
            return
        while word:
            self._value(kind, word & -word, user)
            word &= word - 1

    def _value(self, kind: str, value: int, user: Inst) -> None:
        row = NEEDS[kind].get(value)
        if row is None:
            return
        capabilities, extensions, version = row
        if len(capabilities) == 1 or Capability.RayTracingMotionBlurNV in capabilities:  # that one adds to the other
            for capability in capabilities:
                self.capability(capability, user)
        elif capabilities:
            self.any_capability(capabilities, user)
        if version > self.module.version:
            if extensions:
                self._extension_choices[extensions] = None
            elif not capabilities:
                self._refuse(kind, value, version, user)

    def _refuse(self, kind: str, value: int, version: int, user: Inst) -> None:
        if version <= _LAST_VERSION:
            from shadewright.spirv.grammar import enumerant_name, op_name

            name = op_name(value) if kind == "Op" else f"{kind} {enumerant_name(kind, value)}"
            raise self._too_old(name, version, [user])

    def _too_old(self, name: str, version: int, users: list[Inst]) -> CompileError:
        wanted, given = version >> 8 & 0xFF, self.module.version >> 8 & 0xFF
        origins = [user.origin for user in users + self.module.functions if user.origin is not None]
        advice = f"use --target-env vulkan1.{1 if wanted <= 3 else 2 if wanted <= 5 else 3}"
        message = f"{name} needs SPIR-V 1.{wanted} or later, and the target is SPIR-V 1.{given}; {advice}"
        return failure(message, origins[0] if origins else None)

    def write(self) -> None:
        module = self.module
        for choices, user in self._capability_choices.items():
            self.capability(max(choices, key=self._merit), user)
        declared = [inst.words[0] for inst in module.capabilities]
        for capability, user in self.capabilities.items():
            if capability not in declared:
                module.capabilities.append(Inst(Op.Capability, None, EMPTY, [capability]))
            row = _CAPABILITIES.get(capability)
            if row is not None and row[2] > module.version:
                if row[1]:
                    self._extension_choices[row[1]] = None
                elif capability not in declared:
                    self._refuse("Capability", capability, row[2], user)
        for names in sorted(self._extension_choices, key=len):
            if not any(name in self.extensions for name in names):
                self.extension(names[0])
        for name in self.extensions:
            if _EXTENSION_VERSIONS.get(name, 0) > module.version:
                users = [user for number, user in self.capabilities.items() if _comes_with(number, name)]
                raise self._too_old(name, _EXTENSION_VERSIONS[name], users)

    def _merit(self, capability: int) -> int:
        """How good a choice it is. Of equals, the table has the best first."""
        if capability in self.capabilities:
            return 4
        if any(_implies(declared, capability) for declared in self.capabilities):
            return 3
        row = _CAPABILITIES.get(capability)
        if row is None:
            return 1
        if any(name in self.extensions for name in row[1]):
            return 2
        if capability == Capability.MeshShadingEXT and self.module.version < 0x10400:
            return 0
        return 1 if row[1] or row[2] <= self.module.version else 0


def _comes_with(capability: int, extension: str) -> bool:
    return capability in _CAPABILITIES and extension in _CAPABILITIES[capability][1]


def _implies(capability: int, other: int) -> bool:
    row = _CAPABILITIES.get(capability)
    return row is not None and any(base == other or _implies(base, other) for base in row[0])


def declare_capability(module: Module, capability: int) -> None:
    """For a capability that no instruction shows the need of. `declare_requirements` adds its extension."""
    if not any(inst.words[0] == capability for inst in module.capabilities):
        module.capabilities.append(Inst(Op.Capability, None, EMPTY, [capability]))


def declare_extension(module: Module, name: str) -> None:
    """For an extension that no instruction shows the need of, or to choose a vendor's over its KHR successor."""
    Declarations(module).extension(name)
