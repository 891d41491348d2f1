"""The names of GLSL's types."""

from __future__ import annotations

from shadewright.front import types
from shadewright.front.glsl.tables import requirements as R
from shadewright.spirv.spec import Dim, Op

# When each base type can be computed with.
ARITHMETIC = {
    types.B1: "",
    types.I8: R.INT8,
    types.U8: R.INT8,
    types.I16: R.INT16,
    types.U16: R.INT16,
    types.I32: "",
    types.U32: R.MODERN,
    types.I64: R.INT64,
    types.U64: R.INT64,
    types.F16: R.FLOAT16,
    types.F32: "",
    types.F64: R.FLOAT64,
    types.BF16: "EXT_bfloat16",
    types.E4M3: "EXT_float_e4m3",
    types.E5M2: "EXT_float_e5m2",
}
_STORAGE_8 = " EXT_shader_8bit_storage"
_STORAGE_16 = " EXT_shader_16bit_storage"

# (base, its scalar, the prefix of its vectors and matrices, requirement). A base's first row is how we spell it.
FAMILIES = [
    (types.B1, "bool", "b", ""),
    (types.I32, "int", "i", ""),
    (types.U32, "uint", "u", R.MODERN),
    (types.F32, "float", "", ""),
    (types.F64, "double", "d", R.FLOAT64),
    (types.I8, "int8_t", "i8", R.INT8 + _STORAGE_8),
    (types.U8, "uint8_t", "u8", R.INT8 + _STORAGE_8),
    (types.I16, "int16_t", "i16", R.INT16 + _STORAGE_16),
    (types.U16, "uint16_t", "u16", R.INT16 + _STORAGE_16),
    (types.I64, "int64_t", "i64", R.INT64),
    (types.U64, "uint64_t", "u64", R.INT64),
    (types.F16, "float16_t", "f16", R.FLOAT16 + _STORAGE_16),
    (types.BF16, "bfloat16_t", "bf16", "EXT_bfloat16"),
    (types.E4M3, "floate4m3_t", "fe4m3", "EXT_float_e4m3"),
    (types.E5M2, "floate5m2_t", "fe5m2", "EXT_float_e5m2"),
    (types.I32, "int32_t", "i32", R.INT32),
    (types.U32, "uint32_t", "u32", R.INT32),
    (types.F32, "float32_t", "f32", R.FLOAT32),
    (types.F64, "float64_t", "f64", "EXT_shader_explicit_arithmetic_types_float64"),
]

# name: (requirement, base, rows, columns)
NUMERIC: dict[str, tuple[str, int, int, int]] = {}
for _base, _scalar, _prefix, _requires in FAMILIES:
    NUMERIC[_scalar] = (_requires, _base, 1, 1)
    for _n in (2, 3, 4):
        NUMERIC[f"{_prefix}vec{_n}"] = (_requires, _base, _n, 1)
        if types.F16 <= _base <= types.F64:
            NUMERIC[f"{_prefix}mat{_n}"] = (_requires, _base, _n, _n)
            for _rows in (2, 3, 4):
                NUMERIC[f"{_prefix}mat{_n}x{_rows}"] = (_requires or "120 es300", _base, _rows, _n)

_ARRAYS = "130 EXT_texture_array"
_MULTISAMPLE = "150 ARB_texture_multisample"

# What follows "sampler", "texture" or "image": (Dim, arrayed, multisampled, shadow, requirement)
IMAGE_SHAPES = {
    "1D": (Dim.Dim1D, False, False, False, R.DESKTOP),
    "2D": (Dim.Dim2D, False, False, False, ""),
    "3D": (Dim.Dim3D, False, False, False, "110 es300 OES_texture_3D"),
    "Cube": (Dim.Cube, False, False, False, ""),
    "2DRect": (Dim.Rect, False, False, False, R.DESKTOP),
    "1DArray": (Dim.Dim1D, True, False, False, _ARRAYS),
    "2DArray": (Dim.Dim2D, True, False, False, f"{_ARRAYS} es300"),
    "CubeArray": (Dim.Cube, True, False, False, "400 es320 ARB_texture_cube_map_array EXT_texture_cube_map_array"),
    "Buffer": (Dim.Buffer, False, False, False, "140 es320 EXT_texture_buffer"),
    "2DMS": (Dim.Dim2D, False, True, False, f"{_MULTISAMPLE} es310"),
    "2DMSArray": (Dim.Dim2D, True, True, False, f"{_MULTISAMPLE} es320 OES_texture_storage_multisample_2d_array"),
    "1DShadow": (Dim.Dim1D, False, False, True, R.DESKTOP),
    "2DShadow": (Dim.Dim2D, False, False, True, "110 es300 EXT_shadow_samplers"),
    "CubeShadow": (Dim.Cube, False, False, True, R.MODERN),
    "2DRectShadow": (Dim.Rect, False, False, True, R.DESKTOP),
    "1DArrayShadow": (Dim.Dim1D, True, False, True, _ARRAYS),
    "2DArrayShadow": (Dim.Dim2D, True, False, True, f"{_ARRAYS} es300"),
    "CubeArrayShadow": (Dim.Cube, True, False, True, "400 es320 ARB_texture_cube_map_array EXT_texture_cube_map_array"),
}
ATTACHMENT_SHAPES = {
    "subpassInput": (Dim.SubpassData, False, False, False, "vulkan+140 vulkan+es310 @frag"),
    "subpassInputMS": (Dim.SubpassData, False, True, False, "vulkan+140 vulkan+es310 @frag"),
    "attachmentEXT": (Dim.TileImageDataEXT, False, False, False, "EXT_shader_tile_image @frag"),
}
# The texel type that a prefix stands for, and its requirement.
IMAGE_PREFIXES = {
    "": (types.F32, ""),
    "i": (types.I32, R.MODERN),
    "u": (types.U32, R.MODERN),
    "i64": (types.I64, "EXT_shader_image_int64"),
    "u64": (types.U64, "EXT_shader_image_int64"),
}
IMAGE_ROLES = {"sampler": "", "texture": R.VULKAN_GLSL, "image": R.IMAGES}

# name: (prefix, role, shape)
IMAGES = {
    f"{_prefix}{_role}{_shape}": (_prefix, _role, _shape)
    for _shape, _row in IMAGE_SHAPES.items()
    for _role in IMAGE_ROLES
    for _prefix in IMAGE_PREFIXES
    if (not _row[3] or _prefix + _role == "sampler") and (len(_prefix) < 3 or _role == "image")
}
IMAGES |= {_prefix + _shape: (_prefix, "image", _shape) for _shape in ATTACHMENT_SHAPES for _prefix in ("", "i", "u")}

# name: (requirement, opcode)
HANDLES = {
    "sampler": (R.VULKAN_GLSL, Op.TypeSampler),
    "samplerShadow": (R.VULKAN_GLSL, Op.TypeSampler),
    "atomic_uint": (R.COUNTERS, Op.TypeInt),
    "accelerationStructureEXT": ("EXT_ray_tracing EXT_ray_query", Op.TypeAccelerationStructureKHR),
    "accelerationStructureNV": ("NV_ray_tracing", Op.TypeAccelerationStructureKHR),
    "rayQueryEXT": ("EXT_ray_query", Op.TypeRayQueryKHR),
    "hitObjectNV": ("NV_shader_invocation_reorder", Op.TypeHitObjectNV),
    "hitObjectEXT": ("EXT_shader_invocation_reorder", Op.TypeHitObjectEXT),
}

# Types with arguments. name: (requirement, kind, opcode, its first argument, the least count, defaults for the rest)
# The first argument is a "type", a "number", or the bit width of a "float", "int" or "uint".
TEMPLATES: dict[str, tuple[str, int, int, str, int, list[int]]] = {
    "coopmat": ("KHR_cooperative_matrix", types.COOPERATIVE, Op.TypeCooperativeMatrixKHR, "type", 5, []),
    "fcoopmatNV": ("NV_cooperative_matrix", types.COOPERATIVE, Op.TypeCooperativeMatrixNV, "float", 4, []),
    "icoopmatNV": ("NV_integer_cooperative_matrix", types.COOPERATIVE, Op.TypeCooperativeMatrixNV, "int", 4, []),
    "ucoopmatNV": ("NV_integer_cooperative_matrix", types.COOPERATIVE, Op.TypeCooperativeMatrixNV, "uint", 4, []),
    "coopvecNV": ("NV_cooperative_vector", types.COOPERATIVE, Op.TypeVectorIdEXT, "type", 2, []),
    "vector": ("EXT_long_vector", types.COOPERATIVE, Op.TypeVectorIdEXT, "type", 2, []),
    "tensorARM": ("ARM_tensors", types.OPAQUE, Op.TypeTensorARM, "type", 2, []),
    "tensorLayoutNV": ("NV_cooperative_matrix2", types.FOREIGN, Op.TypeTensorLayoutNV, "number", 1, [0]),
    "tensorViewNV": ("NV_cooperative_matrix2", types.FOREIGN, Op.TypeTensorViewNV, "number", 1, [0, 0, 1, 2, 3, 4]),
}

_FOOTPRINT = "uvec{0} anchor; uvec{0} offset; uvec2 mask; uint lod; uint granularity;"

# Built-in structs. name: (requirement, members)
STRUCTS = {
    "gl_DepthRangeParameters": ("", "highp float near; highp float far; highp float diff;"),
    "gl_PointParameters": (
        R.FIXED_FUNCTION,
        "float size, sizeMin, sizeMax, fadeThresholdSize, distanceConstantAttenuation, distanceLinearAttenuation, "
        "distanceQuadraticAttenuation;",
    ),
    "gl_MaterialParameters": (R.FIXED_FUNCTION, "vec4 emission, ambient, diffuse, specular; float shininess;"),
    "gl_LightSourceParameters": (
        R.FIXED_FUNCTION,
        "vec4 ambient, diffuse, specular, position, halfVector; vec3 spotDirection; float spotExponent, spotCutoff, "
        "spotCosCutoff, constantAttenuation, linearAttenuation, quadraticAttenuation;",
    ),
    "gl_LightModelParameters": (R.FIXED_FUNCTION, "vec4 ambient;"),
    "gl_LightModelProducts": (R.FIXED_FUNCTION, "vec4 sceneColor;"),
    "gl_LightProducts": (R.FIXED_FUNCTION, "vec4 ambient, diffuse, specular;"),
    "gl_FogParameters": (R.FIXED_FUNCTION, "vec4 color; float density, start, end, scale;"),
    "gl_TextureFootprint2DNV": ("NV_shader_texture_footprint", _FOOTPRINT.format(2)),
    "gl_TextureFootprint3DNV": ("NV_shader_texture_footprint", _FOOTPRINT.format(3)),
}
