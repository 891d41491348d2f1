"""`register(...)` and `packoffset(...)`, and the bindings and offsets that follow from them, by DXC's rules."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front.check.conversions import assemble
from shadewright.front.check.expressions import constant_integer
from shadewright.front.hlsl.context import MAX_EXPANSION, Context, Resource
from shadewright.front.hlsl.nodes import name_of
from shadewright.front.hlsl.objects import counter_block
from shadewright.front.hlsl.options import ALL_SPACES
from shadewright.front.packing import scalar_size
from shadewright.front.symbols import Decor, Variable, decor_value
from shadewright.front.syntax import Expr, Field, Index, Name, Qualifier
from shadewright.front.types import ARRAY, STRUCT, VECTOR, Type, innermost, with_innermost
from shadewright.spirv.spec import Decoration, StorageClass

_REGISTER_BYTES: Final = 16
_HEAPS: Final = ("resource", "sampler", "counter")
_MOST_BINDINGS: Final = MAX_EXPANSION + 2  # counting stops here
_COST_OF_AN_ELEMENT: Final = 16  # that becomes a variable
_KINDS: Final = {"b": "a constant buffer", "t": "a read-only resource", "s": "a sampler", "u": "a writable resource"}


def _numbered(text: str, prefix_length: int) -> int:
    digits = text[prefix_length:]
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 11 and int(digits) >> 32 == 0 else -1


def _registers(context: Context, annotations: list[Qualifier]) -> list[Expr]:
    """The arguments of the `register` that applies to this profile."""
    chosen: list[Expr] = []
    profile = context.options.hlsl_profile
    for annotation in annotations:
        arguments = annotation.arguments
        if annotation.token.text.lower() == "register" and arguments:
            first = arguments[0].token.text
            if first[1:2] != "s" or not first.replace("_", "").isalnum() or first.startswith("space"):
                chosen = chosen or arguments
            elif profile.startswith(first):
                return arguments[1:]
    return chosen


def read_register(context: Context, resource: Resource, annotations: list[Qualifier]) -> None:
    for argument in _registers(context, annotations):
        extra = 0
        if isinstance(argument, Index):
            extra = constant_integer(context, argument.index, "a register's index") or 0
            argument = argument.operand
        text = argument.token.text.lower() if isinstance(argument, Name) else ""
        text = text[1:] if text.startswith("cb") else text  # as FXC's listings spell it
        if text.startswith("space") and _numbered(text, 5) >= 0:
            resource.space = _numbered(text, 5)
        elif _numbered(text, 1) < 0 or text[0] not in "btsuc" or extra < 0:
            context.error(argument.token, "expected a register such as t0, or a space such as space1")
        else:
            if resource.letter and text[0] != resource.letter and text[0] != "c":
                # DXC refuses only some of these.
                context.warn(argument.token, f"{_KINDS[resource.letter]} belongs in a '{resource.letter}' register")
            resource.letter, resource.register = text[0], _numbered(text, 1) + extra


def packed_offset(context: Context, annotations: list[Qualifier], type: Type, word: str) -> int:
    """In bytes, from `packoffset(c1.y)` or `register(c1)`; or -1."""
    found = [each.arguments for each in annotations if each.token.text == word]
    arguments = _registers(context, annotations) if word == "register" else found[0] if found else []
    if not arguments:
        return -1
    place = arguments[0]
    letter = place.token.text if isinstance(place, Field) else "x"
    component = max("xyzw".find(letter), "rgba".find(letter)) if len(letter) == 1 else -1
    register = (place.operand if isinstance(place, Field) else place).token.text.lower()
    if word == "register" and register[0] != "c":
        return -1  # Direct3D 9 had registers for bools and integers too
    if register[0] != "c" or not 0 <= _numbered(register, 1) < 1 << 27 or component < 0:
        context.error(place.token, "expected an offset such as c2 or c2.y")
        return -1
    if component and (type.kind > VECTOR or component * 4 + scalar_size(type) * type.rows > _REGISTER_BYTES):
        context.error(place.token, f"{context.spell(type)} does not fit in the rest of this register")
    return _numbered(register, 1) * _REGISTER_BYTES + component * 4


def add_resource(context: Context, resource: Resource) -> None:
    context.resources[resource.variable] = resource
    made = context.objects.get(innermost(resource.variable.type))
    if made is not None and made.family in ("append", "consume"):
        add_counter(context, resource)


def stand_in_for(resource: Resource, element: Type, type: Type) -> Variable:
    """A variable of a type that SPIR-V has, on the resource's binding. It takes over one mention."""
    declared = resource.variable
    declared.mentions -= 1
    if element not in resource.stand_ins:
        variable = Variable(declared.name, declared.token, type, declared.storage)
        type.runtime_sized, variable.is_const, variable.access = declared.type.runtime_sized, True, declared.access
        other = resource.stand_ins[element] = Resource(variable, resource.qualified, resource.letter)
        other.register, other.space = resource.register, resource.space
    return resource.stand_ins[element].variable


def all_resources(context: Context) -> list[Resource]:
    """With stand-ins in the place of what they replace."""
    found: list[Resource] = []
    for resource in context.resources.values():
        if resource.variable.mentions or not (resource.stand_ins or _is_nested(context, resource.variable.type)):
            found.append(resource)
        found += resource.stand_ins.values()
    return found


def add_counter(context: Context, owner: Resource) -> None:
    buffer = owner.variable
    if buffer.counter is None:
        type = with_innermost(buffer.type, counter_block(context))
        type.runtime_sized = buffer.type.runtime_sized
        buffer.counter = Variable(f"counter.var.{buffer.name}", buffer.token, type, StorageClass.StorageBuffer)
        counter = Resource(buffer.counter, owner.qualified, "")
        counter.owner, counter.role = owner, "counter" if owner.role else ""
        context.resources[counter.variable] = counter


def descriptor_count(context: Context, type: Type) -> int:
    if type.kind == ARRAY:
        return min(max(type.length, 1) * descriptor_count(context, type.element), _MOST_BINDINGS)
    if type.kind == STRUCT and not type.is_block:
        return min(sum([descriptor_count(context, member.type) for member in type.members]) or 1, _MOST_BINDINGS)
    return 1


class _Binder:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.settings = context.settings
        self.taken: set[tuple[int, int]] = set(self.settings.places.get(heap, (-1, -1)) for heap in _HEAPS)
        self.lowest_free: dict[tuple[int, int], int] = {}  # by set and first binding

    def count(self, resource: Resource) -> int:
        spreads = self.settings.flattens_arrays or self.context.has_resource_structs
        return descriptor_count(self.context, resource.variable.type) if spreads else 1

    def set_of(self, resource: Resource) -> int:
        resource = resource.owner or resource
        explicit = resource.qualified.attributes.get("vk::binding")
        space = resource.space if explicit is None else explicit.numbers[1] if explicit.numbers[1:] else -1
        return space if space >= 0 else self.settings.default_space

    def shift(self, resource: Resource, space: int) -> int:
        is_combined = "vk::combinedImageSampler" in resource.qualified.attributes
        letter = "t" if is_combined else resource.letter
        shifts = self.settings.shifts
        return shifts.get((letter, space), shifts.get((letter, ALL_SPACES), 0))

    def bind(self, resource: Resource, binding: int, space: int) -> None:
        variable, count = resource.variable, self.count(resource)
        self.context.grow(variable.token, (count - 1) * (_COST_OF_AN_ELEMENT if self.settings.flattens_arrays else 1))
        self.taken.update([(binding + step, space) for step in range(count)])
        if not 0 <= binding <= (1 << 32) - count:
            self.context.error(variable.token, f"the binding of '{variable.name}' would be {binding}")
        variable.decorate(Decoration.DescriptorSet, [space])
        variable.decorate(Decoration.Binding, [binding])

    def free(self, space: int, first: int, count: int) -> int:
        binding = self.lowest_free.get((space, first), first)
        while (binding, space) in self.taken:
            binding += 1
        self.lowest_free[space, first] = end = binding
        while end < binding + count:
            end += 1
            if (end - 1, space) in self.taken:
                binding = end
        return binding

    def bind_stated(self, resource: Resource) -> bool:
        space = self.set_of(resource)
        explicit = resource.qualified.attributes.get("vk::counter_binding" if resource.owner else "vk::binding")
        if explicit is not None:
            self.bind(resource, explicit.numbers[0], space)
        elif resource.register >= 0:
            self.bind(resource, resource.register + self.shift(resource, space), space)
        return explicit is not None or resource.register >= 0

    def bind_rest(self, resources: list[Resource]) -> None:
        places = self.settings.places.copy()
        for resource in sorted(resources, key=lambda each: _HEAPS.index(each.role) if each.role in _HEAPS else -1):
            space = places[resource.role][1] if resource.role in places else self.set_of(resource)
            first = self.shift(resource, space) if self.settings.shifts_unregistered else 0
            if resource.role in _HEAPS:
                if resource.role not in places:
                    places[resource.role] = (self.free(0, 0, 1), 0)
                self.bind(resource, *places[resource.role])
            elif resource.role in places:
                self.bind(resource, places[resource.role][0] + first, space)
            else:
                first += self.context.options.first_assigned_binding
                self.bind(resource, self.free(space, first, self.count(resource)), space)

    def bind_mapped(self, resource: Resource) -> None:
        """With -fvk-bind-register, every resource must be listed."""
        variable, space = resource.variable, self.set_of(resource)
        register = f"{resource.letter}{resource.register}"
        place = self.settings.places.get(resource.role) or self.settings.registers.get((register, space))
        if place is not None:
            self.bind(resource, *place)
        elif resource.role in _HEAPS:
            self.bind_rest([resource])
        elif resource.register < 0:
            self.context.error(variable.token, f"with -fvk-bind-register, '{variable.name}' needs a register")
        else:
            self.context.error(variable.token, f"no -fvk-bind-register is given for {register} in space {space}")


def _is_nested(context: Context, type: Type) -> bool:
    is_flattened = context.settings.flattens_arrays or innermost(type) not in context.objects
    return type.kind == ARRAY and type.element.kind == ARRAY and not is_flattened


def _check_use(context: Context, resource: Resource) -> None:
    variable, attributes = resource.variable, resource.qualified.attributes
    if (
        variable.used
        and variable.type.name.startswith("SubpassInput")
        and "vk::input_attachment_index" not in attributes
    ):
        context.error(variable.token, f"'{variable.name}' needs [[vk::input_attachment_index(...)]]")
    if variable.mentions and _is_nested(context, variable.type):
        context.error(variable.token, f"each use of '{variable.name}' must index all its dimensions")
    if context.settings.flattens_arrays and variable.type.runtime_sized and not resource.role:
        context.error(variable.token, f"'{variable.name}' has no size, so its elements cannot each get a binding")


def split_arrays(context: Context) -> None:
    """Each element of a bound array becomes a variable with its own binding, and the array a static made of them."""
    for resource in all_resources(context):
        variable = resource.variable
        block = innermost(variable.type)
        if variable.type.length and resource.owner is None and block in context.objects:
            if variable.counter is not None:
                block.counter = counter_block(context)
            variable.initializer = _elements(context, variable, variable.type, variable.name, 0)
            variable.storage, variable.decorations, variable.counter = StorageClass.Private, [], None
            context.program.initialized.insert(0, variable)
            context.program.needs_legalizing = True


def _elements(context: Context, array: Variable, type: Type, name: str, first: int) -> Expr:
    token = array.token or context.source.tokens[0]
    if type.kind != ARRAY:
        return name_of(token, _element(array, type, name, first))
    step = descriptor_count(context, type.element)
    parts = [_elements(context, array, type.element, f"{name}[{at}]", first + at * step) for at in range(type.length)]
    return assemble(token, type, parts)


def _element(array: Variable, type: Type, name: str, position: int) -> Variable:
    element = Variable(name, array.token, type, array.storage)
    element.decorations = [each for each in array.decorations if each.kind != Decoration.Binding and not each.constants]
    element.decorate(Decoration.Binding, [decor_value(array.decorations, Decoration.Binding) + position])
    if array.counter is not None:
        element.counter = _element(array.counter, innermost(array.counter.type), f"counter.var.{name}", position)
    return element


def assign_bindings(context: Context) -> None:
    """Unused resources take their turn too, so that every entry point of a file gets the same numbers."""
    binder = _Binder(context)
    resources = list(context.resources.values())
    for resource in resources:
        _check_use(context, resource)
    if context.settings.registers:
        for resource in resources:
            binder.bind_mapped(resource)
    else:
        binder.bind_rest([resource for resource in resources if not binder.bind_stated(resource)])
    for resource in resources:
        for other in resource.stand_ins.values():
            other.variable.decorations = resource.variable.decorations
        if resource.owner is not None and context.settings.reflects:
            decor = Decor(Decoration.CounterBuffer, [])
            decor.constants = [name_of(context.source.tokens[0], resource.variable)]
            resource.owner.variable.decorations = [*resource.owner.variable.decorations, decor]
