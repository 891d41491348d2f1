"""The functions on textures and images. Their signatures follow from the sampler: see glsl/textures.py."""

from __future__ import annotations

from shadewright.front.glsl.tables import requirements as R

_GATHER = "400 es310 ARB_texture_gather ARB_gpu_shader5"
_SPARSE = "ARB_sparse_texture2"
_CLAMP = "ARB_sparse_texture_clamp"
_AMD_GATHER = "AMD_texture_gather_bias_lod"
_AMD_LOD = "AMD_shader_image_load_store_lod"

# name: (what it does, the words that shape its arguments, requirement, the only sampler that it takes)
TEXTURE_FUNCTIONS: dict[str, tuple[str, str, str, str]] = {
    "textureSize": ("size", "", R.MODERN, ""),
    "textureQueryLod": ("lod", "", f"400 ARB_texture_query_lod {R.DERIVATIVES}", ""),
    "textureQueryLOD": ("lod", "", f"ARB_texture_query_lod {R.DERIVATIVES}", ""),
    "textureQueryLevels": ("levels", "", "430 ARB_texture_query_levels", ""),
    "textureSamples": ("samples", "", "450 ARB_shader_texture_image_samples", ""),
    "imageSize": ("size", "Storage", "420 es310 ARB_shader_image_size", ""),
    "imageSamples": ("samples", "Storage", "450 ARB_shader_texture_image_samples", ""),
    "imageLoad": ("read", "Storage", R.IMAGES, ""),
    "imageStore": ("write", "Storage", R.IMAGES, ""),
    "sparseImageLoadARB": ("read", "Storage Sparse", _SPARSE, ""),
    "imageLoadLodAMD": ("read", "Storage Lod", _AMD_LOD, ""),
    "imageStoreLodAMD": ("write", "Storage Lod", _AMD_LOD, ""),
    "sparseImageLoadLodAMD": ("read", "Storage Sparse Lod", _AMD_LOD, ""),
    "subpassLoad": ("subpass", "Storage", "@frag", ""),
    "fragmentMaskFetchAMD": ("mask", "", "AMD_shader_fragment_mask", ""),
    "fragmentFetchAMD": ("mask", "Fragment", "AMD_shader_fragment_mask", ""),
}


def _add(name: str, action: str, words: list[str], requirement: str, sparse_requirement: str, vendor: str = "") -> None:
    """A function and, if there is one, its sparse form."""
    shape = " ".join(words)
    TEXTURE_FUNCTIONS[name + "".join(words) + vendor] = (action, shape, requirement, "")
    if sparse_requirement:
        sparse_name = f"sparseT{name[1:]}{''.join(words)}{vendor or 'ARB'}"
        TEXTURE_FUNCTIONS[sparse_name] = (action, f"Sparse {shape}", sparse_requirement, "")


for _offset in ("", "Offset"):
    _add("texelFetch", "fetch", [_offset], R.MODERN, _SPARSE)
    for _level in ("", "Lod", "Grad"):
        _add("texture", "sample", [_level, _offset], R.MODERN, _SPARSE)
        _add("texture", "sample", ["Proj", _level, _offset], R.MODERN, "")
        if _level != "Lod":
            _add("texture", "sample", [_level, _offset, "Clamp"], _CLAMP, _CLAMP, "ARB")
for _offset in ("", "Offset", "Offsets"):
    _add("textureGather", "gather", [_offset], R.SHADER5_LATE if _offset == "Offsets" else _GATHER, _SPARSE)
    _add("textureGather", "gather", ["Lod", _offset], _AMD_GATHER, _AMD_GATHER, "AMD")
for _name in "Add Min Max And Or Xor Exchange CompSwap Load Store".split():
    TEXTURE_FUNCTIONS[f"imageAtomic{_name}"] = (
        "atomic",
        f"Storage {_name}",
        "420 es320 ARB_shader_image_load_store OES_shader_image_atomic",
        "",
    )

# The functions before GLSL 1.30 name their sampler.
for _shape in "1D 2D 3D Cube 2DRect 1DArray 2DArray".split():
    for _stem, _sampler in (("texture", f"sampler{_shape}"), ("shadow", f"sampler{_shape}Shadow")):
        for _proj in ("", "Proj"):
            for _level, _vendor, _requirement in (
                ("", "", R.LEGACY),
                ("Lod", "", "110-410 compatibility es100-100+EXT_shader_texture_lod es100-100+vert"),
                ("Lod", "EXT", "EXT_shader_texture_lod"),
                ("Grad", "EXT", "EXT_shader_texture_lod"),
                ("Grad", "ARB", "ARB_shader_texture_lod"),
            ):
                TEXTURE_FUNCTIONS[_stem + _shape + _proj + _level + _vendor] = (
                    "sample",
                    f"Old {_proj} {_level}",
                    _requirement,
                    _sampler,
                )
TEXTURE_FUNCTIONS["shadow2DEXT"] = ("sample", "", "EXT_shadow_samplers", "sampler2DShadow")
TEXTURE_FUNCTIONS["shadow2DProjEXT"] = ("sample", "Proj", "EXT_shadow_samplers", "sampler2DShadow")
