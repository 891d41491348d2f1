"""HLSL's words, intrinsics, methods, semantics and attributes, as data. These modules stay uncompiled."""
