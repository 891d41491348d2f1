"""ResourceDescriptorHeap and SamplerDescriptorHeap: an unsized array for each type taken from them, on one binding."""

from __future__ import annotations

from shadewright.front.check.conversions import coerce
from shadewright.front.hlsl.context import Context, Qualified, Resource
from shadewright.front.hlsl.nodes import element_of, name_of, stand_in
from shadewright.front.hlsl.objects import register
from shadewright.front.hlsl.registers import add_resource
from shadewright.front.symbols import Variable
from shadewright.front.syntax import RUNTIME, Expr, Index
from shadewright.front.types import ERROR, FOREIGN, UINT, VOID, Type, array_of
from shadewright.source.token import Token
from shadewright.spirv.spec import StorageClass


def heap(context: Context, token: Token) -> Expr:
    name = token.text
    if name not in context.builtin_types:
        letter = "s" if name.startswith("Sampler") else ""
        context.builtin_types[name] = register(context, Type(FOREIGN, name), name, "heap", letter, VOID)
    node = Expr(token)
    node.type, node.traits = context.builtin_types[name], RUNTIME
    context.unfinished[node] = f"{name} must be indexed, and what it gives assigned to a resource at once"
    return node


def heap_element(context: Context, node: Index) -> Expr:
    if isinstance(node.operand, Index) or node.operand not in context.unfinished:
        return context.wrong(node.token, "assign this element of the heap to a resource before indexing it")
    node.index = coerce(context, node.index, UINT, "to index the heap")
    node.type, node.traits = node.operand.type, RUNTIME
    context.unfinished[node] = context.unfinished.pop(node.operand)
    return node if node.index.type is not ERROR else node.index


def from_heap(context: Context, element: Expr, type: Type) -> Expr:
    token, name = element.token, element.type.name
    if not isinstance(element, Index):
        return stand_in(token, type)  # it stays unfinished
    context.unfinished.pop(element, "")
    key = f"{name} {id(type)}"
    variable = context.made_globals.get(key)
    if variable is None:
        array = array_of(type, 0)
        array.runtime_sized = True
        storage = type.address_space if type.address_space >= 0 else StorageClass.UniformConstant
        variable = context.made_globals[key] = Variable(name, token, array, storage)
        resource = Resource(variable, Qualified(), context.objects[type].letter)
        resource.role = "sampler" if resource.letter == "s" else "resource"
        add_resource(context, resource)
    return element_of(name_of(token, variable), element.index)
