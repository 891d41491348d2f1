"""Which global variables an entry point uses, and how it samples its images."""

from collections import defaultdict
from typing import NamedTuple

from .errors import CannotRun
from .spirv import EntryPoint, Module, Op

_DEPTH_COMPARES = frozenset({89, 90, 93, 94, 97})  # OpImage*Dref*
_SPARSE = frozenset({*range(305, 317), 320})  # OpImageSparse*: lavapipe crashes on plain images
_FORWARDS_OPERAND = frozenset({Op.Load, Op.AccessChain, Op.InBoundsAccessChain, Op.CopyObject, Op.CompositeExtract})
_MERGES_OPERANDS = frozenset({Op.SampledImage, Op.CompositeConstruct, Op.Select, Op.Phi})


class Usage(NamedTuple):
    used: set[int]  # variables that may be used (a literal can be taken for an id)
    compared: set[int]  # images and samplers that reach a depth comparison
    pairs: list[set[int]]  # for each OpSampledImage, the images and samplers that reach it


def trace(module: Module, entry: EntryPoint) -> Usage:
    """Follow global variables through loads, copies and calls, ignoring control flow."""
    bodies = module.reachable(entry)
    words: set[int] = set()
    sources: defaultdict[int, list[int]] = defaultdict(list)
    compares: list[int] = []
    pairs: list[int] = []
    for function, body in bodies.items():
        for op, args in body:
            words.update(args)
            if op in _FORWARDS_OPERAND:
                sources[args[1]].append(args[2])
            elif op in _MERGES_OPERANDS:
                sources[args[1]] += args[2:]
                if op == Op.SampledImage:
                    pairs.append(args[1])
            elif op == Op.Store:
                sources[args[0]].append(args[1])
            elif op == Op.ReturnValue:
                sources[function].append(args[0])
            elif op == Op.FunctionCall:
                sources[args[1]].append(args[2])
                parameters = [a[1] for o, a in bodies[args[2]] if o == Op.FunctionParameter]
                for parameter, argument in zip(parameters, args[3:], strict=True):
                    sources[parameter].append(argument)
            elif op in _DEPTH_COMPARES:
                compares.append(args[2])
            elif op in _SPARSE:
                raise CannotRun("unsupported feature: sparse residency")

    def roots(pending: list[int]) -> set[int]:
        seen: set[int] = set()
        while pending:
            value = pending.pop()
            if value not in seen:
                seen.add(value)
                pending += sources[value]
        return seen & module.variables.keys()

    return Usage(words & module.variables.keys(), roots(compares), [roots([p]) for p in pairs])
