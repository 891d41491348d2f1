"""What HLSL has of its own: syntax, types, intrinsics, resources and entry points."""
