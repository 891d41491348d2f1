"""Shadewright, a shader compiler. Each public name is imported on first use, so that start-up stays short."""

import sys

__version__ = "0.2.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shadewright.api.functions import assemble as assemble
    from shadewright.api.functions import compile as compile
    from shadewright.api.functions import compile_file as compile_file
    from shadewright.api.functions import compile_files as compile_files
    from shadewright.api.functions import disassemble as disassemble
    from shadewright.api.functions import host_structs as host_structs
    from shadewright.api.functions import optimize as optimize
    from shadewright.api.functions import reflect as reflect
    from shadewright.api.functions import to_amdgpu as to_amdgpu
    from shadewright.api.functions import to_glsl as to_glsl
    from shadewright.api.functions import to_hlsl as to_hlsl
    from shadewright.api.functions import to_wgsl as to_wgsl
    from shadewright.build.driver import BuildResult as BuildResult
    from shadewright.build.driver import build_project as build_project
    from shadewright.reflect.model import Reflection as Reflection
    from shadewright.source.diagnostics import CompileError as CompileError
    from shadewright.source.diagnostics import Diagnostic as Diagnostic
    from shadewright.spirv.edit.builder import Builder as Builder
    from shadewright.spirv.edit.editor import Editor as Editor
    from shadewright.spirv.edit.encoding import EditError as EditError
    from shadewright.spirv.edit.node import Node as Node
    from shadewright.spirv.graph import Inst as Inst
    from shadewright.spirv.graph import Module as Module
    from shadewright.spirv.spec import BuiltIn as BuiltIn
    from shadewright.spirv.spec import Capability as Capability
    from shadewright.spirv.spec import Decoration as Decoration
    from shadewright.spirv.spec import Dim as Dim
    from shadewright.spirv.spec import ExecutionMode as ExecutionMode
    from shadewright.spirv.spec import ExecutionModel as ExecutionModel
    from shadewright.spirv.spec import GroupOperation as GroupOperation
    from shadewright.spirv.spec import ImageFormat as ImageFormat
    from shadewright.spirv.spec import ImageOperands as ImageOperands
    from shadewright.spirv.spec import MemoryAccess as MemoryAccess
    from shadewright.spirv.spec import MemorySemantics as MemorySemantics
    from shadewright.spirv.spec import Op as Op
    from shadewright.spirv.spec import Scope as Scope
    from shadewright.spirv.spec import Std450 as Std450
    from shadewright.spirv.spec import StorageClass as StorageClass
else:
    _EXPORTS = {
        "api.functions": "assemble compile compile_file compile_files disassemble host_structs optimize reflect "
        "to_amdgpu to_glsl to_hlsl to_wgsl",
        "build.driver": "BuildResult build_project",
        "reflect.model": "Reflection",
        "source.diagnostics": "CompileError Diagnostic",
        "spirv.edit.builder": "Builder",
        "spirv.edit.editor": "Editor",
        "spirv.edit.encoding": "EditError",
        "spirv.edit.node": "Node",
        "spirv.graph": "Inst Module",
        "spirv.spec": "BuiltIn Capability Decoration Dim ExecutionMode ExecutionModel GroupOperation "
        "ImageFormat ImageOperands MemoryAccess MemorySemantics Op Scope Std450 StorageClass",
    }
    _HOMES = {name: home for home, names in _EXPORTS.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    class _Package(type(sys)):
        def __getattr__(self, name):
            if name not in _HOMES:
                raise AttributeError(f"module 'shadewright' has no attribute '{name}'")
            value = vars(self)[name] = getattr(__import__(f"shadewright.{_HOMES[name]}", fromlist=[name]), name)
            return value

        def __setattr__(self, name, value):
            # Importing the package `shadewright.reflect` must not hide the function of that name.
            if name not in _HOMES or not isinstance(value, type(sys)):
                super().__setattr__(name, value)

        def __dir__(self):
            return sorted({*vars(self), *_HOMES})

    sys.modules[__name__].__class__ = _Package
