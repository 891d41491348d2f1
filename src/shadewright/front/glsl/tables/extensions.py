"""The extensions that we support, without their GL_ prefix."""

from __future__ import annotations

DESKTOP_ONLY = frozenset(
    """
    ARB_arrays_of_arrays ARB_compute_shader ARB_conservative_depth ARB_cull_distance ARB_derivative_control
    ARB_draw_buffers ARB_draw_instanced ARB_enhanced_layouts ARB_explicit_attrib_location
    ARB_explicit_uniform_location ARB_fragment_coord_conventions ARB_fragment_shader_interlock ARB_gpu_shader5
    ARB_gpu_shader_fp64 ARB_gpu_shader_int64 ARB_post_depth_coverage ARB_sample_shading ARB_separate_shader_objects
    ARB_shader_atomic_counter_ops ARB_shader_atomic_counters ARB_shader_ballot ARB_shader_bit_encoding
    ARB_shader_clock ARB_shader_draw_parameters ARB_shader_group_vote ARB_shader_image_load_store
    ARB_shader_image_size ARB_shader_stencil_export ARB_shader_storage_buffer_object
    ARB_shader_texture_image_samples ARB_shader_texture_lod ARB_shader_viewport_layer_array
    ARB_shading_language_420pack ARB_shading_language_include ARB_shading_language_packing ARB_sparse_texture2
    ARB_sparse_texture_clamp ARB_tessellation_shader ARB_texture_cube_map_array ARB_texture_gather
    ARB_texture_multisample ARB_texture_query_levels ARB_texture_query_lod ARB_texture_rectangle
    ARB_uniform_buffer_object ARB_vertex_attrib_64bit ARB_viewport_array EXT_texture_array
    """.split()
)

ES_ONLY = frozenset(
    """
    ANDROID_extension_pack_es31a EXT_blend_func_extended EXT_clip_cull_distance EXT_conservative_depth
    EXT_draw_buffers EXT_frag_depth EXT_geometry_point_size EXT_geometry_shader EXT_gpu_shader5
    EXT_shader_implicit_conversions EXT_shader_io_blocks EXT_shader_texture_lod EXT_shadow_samplers
    EXT_tessellation_point_size EXT_tessellation_shader EXT_texture_buffer EXT_texture_cube_map_array
    OES_EGL_image_external OES_EGL_image_external_essl3 OES_geometry_point_size OES_geometry_shader OES_gpu_shader5
    OES_sample_variables OES_shader_image_atomic OES_shader_io_blocks OES_shader_multisample_interpolation
    OES_standard_derivatives OES_tessellation_point_size OES_tessellation_shader OES_texture_3D OES_texture_buffer
    OES_texture_cube_map_array OES_texture_storage_multisample_2d_array NV_shader_noperspective_interpolation
    EXT_primitive_bounding_box OES_primitive_bounding_box
    """.split()
)

EVERYWHERE = frozenset(
    """
    AMD_gcn_shader AMD_gpu_shader_half_float AMD_gpu_shader_int16 AMD_shader_ballot
    AMD_shader_early_and_late_fragment_tests AMD_shader_explicit_vertex_parameter AMD_shader_fragment_mask
    AMD_shader_image_load_store_lod AMD_shader_trinary_minmax AMD_texture_gather_bias_lod ARM_shader_core_builtins
    EXT_bfloat16 EXT_buffer_reference EXT_buffer_reference2 EXT_buffer_reference_uvec2 EXT_control_flow_attributes
    EXT_control_flow_attributes2 EXT_debug_printf EXT_demote_to_helper_invocation EXT_device_group
    EXT_expect_assume EXT_float_e4m3 EXT_float_e5m2 EXT_fragment_invocation_density
    EXT_fragment_shader_barycentric EXT_fragment_shading_rate EXT_maximal_reconvergence EXT_mesh_shader
    EXT_multiview EXT_nontemporal_keyword EXT_nonuniform_qualifier EXT_null_initializer EXT_opacity_micromap
    EXT_optional_input_attachment_index EXT_post_depth_coverage EXT_ray_cull_mask EXT_ray_flags_primitive_culling
    EXT_ray_query EXT_ray_tracing EXT_ray_tracing_position_fetch EXT_samplerless_texture_functions
    EXT_scalar_block_layout EXT_shader_16bit_storage EXT_shader_8bit_storage EXT_shader_atomic_float
    EXT_shader_atomic_float2 EXT_shader_atomic_int64 EXT_shader_explicit_arithmetic_types
    EXT_shader_explicit_arithmetic_types_float16 EXT_shader_explicit_arithmetic_types_float32
    EXT_shader_explicit_arithmetic_types_float64 EXT_shader_explicit_arithmetic_types_int16
    EXT_shader_explicit_arithmetic_types_int32 EXT_shader_explicit_arithmetic_types_int64
    EXT_shader_explicit_arithmetic_types_int8 EXT_shader_image_int64 EXT_shader_image_load_formatted
    EXT_shader_integer_mix EXT_shader_non_constant_global_initializers EXT_shader_quad_control
    EXT_shader_realtime_clock EXT_shader_subgroup_extended_types_float16 EXT_shader_subgroup_extended_types_int16
    EXT_shader_subgroup_extended_types_int64 EXT_shader_subgroup_extended_types_int8 EXT_shared_memory_block
    EXT_spec_constant_composites EXT_spirv_intrinsics EXT_subgroup_uniform_control_flow EXT_terminate_invocation
    EXT_texture_offset_non_const EXT_texture_shadow_lod GOOGLE_cpp_style_line_directive GOOGLE_include_directive
    KHR_compute_shader_derivatives KHR_memory_scope_semantics KHR_shader_subgroup_arithmetic
    KHR_shader_subgroup_ballot KHR_shader_subgroup_basic KHR_shader_subgroup_clustered KHR_shader_subgroup_quad
    KHR_shader_subgroup_rotate KHR_shader_subgroup_shuffle KHR_shader_subgroup_shuffle_relative
    KHR_shader_subgroup_vote KHR_vulkan_glsl OVR_multiview OVR_multiview2
    ARM_tensors ARM_tensors_bfloat16 ARM_tensors_float_e4m3 ARM_tensors_float_e5m2 EXT_integer_dot_product
    EXT_long_vector EXT_descriptor_heap KHR_blend_equation_advanced
    EXT_shader_invocation_reorder EXT_shader_tile_image
    EXT_uniform_buffer_unsized_array INTEL_shader_integer_functions2 KHR_cooperative_matrix
    NV_cluster_acceleration_structure NV_compute_shader_derivatives NV_conservative_raster_underestimation
    NV_cooperative_matrix NV_cooperative_matrix2 NV_cooperative_vector NV_displacement_micromap
    NV_fragment_shader_barycentric NV_geometry_shader_passthrough NV_integer_cooperative_matrix
    NV_linear_swept_spheres NV_mesh_shader NV_push_constant_bank NV_ray_tracing NV_ray_tracing_motion_blur
    NV_sample_mask_override_coverage NV_shader_atomic_fp16_vector NV_shader_atomic_int64
    NV_shader_invocation_reorder NV_shader_sm_builtins NV_shader_subgroup_partitioned NV_shader_texture_footprint
    NV_shading_rate_image NV_stereo_view_rendering NV_viewport_array2 NVX_multiview_per_view_attributes
    QCOM_cooperative_matrix_conversion QCOM_image_processing QCOM_image_processing2 QCOM_tile_shading
    """.split()
)

_SIZES = "int8 int16 int32 int64 float16 float32 float64".split()
_SUBGROUP_KINDS = "vote arithmetic ballot shuffle shuffle_relative clustered quad rotate".split()

# Enabling the first also enables the others.
IMPLIES = {
    **{f"KHR_shader_subgroup_{kind}": "KHR_shader_subgroup_basic" for kind in _SUBGROUP_KINDS},
    **{f"EXT_shader_subgroup_extended_types_{size}": f"EXT_shader_explicit_arithmetic_types_{size}" for size in _SIZES},
    **{f"EXT_shader_explicit_arithmetic_types_{size}": "explicit_types" for size in _SIZES},
    "EXT_shader_explicit_arithmetic_types": " ".join([f"EXT_shader_explicit_arithmetic_types_{s}" for s in _SIZES]),
    "ANDROID_extension_pack_es31a": "OES_sample_variables OES_shader_image_atomic OES_shader_multisample_interpolation "
    "OES_texture_storage_multisample_2d_array EXT_geometry_shader EXT_gpu_shader5 EXT_tessellation_shader "
    "EXT_texture_buffer EXT_texture_cube_map_array",
    "EXT_geometry_shader": "EXT_shader_io_blocks",
    "EXT_tessellation_shader": "EXT_shader_io_blocks",
    "OES_geometry_shader": "EXT_geometry_shader",
    "OES_tessellation_shader": "EXT_tessellation_shader",
    "OES_shader_io_blocks": "EXT_shader_io_blocks",
    "OES_gpu_shader5": "EXT_gpu_shader5",
    "OES_texture_buffer": "EXT_texture_buffer",
    "OES_texture_cube_map_array": "EXT_texture_cube_map_array",
    "OES_EGL_image_external_essl3": "OES_EGL_image_external",
    "OVR_multiview2": "OVR_multiview",
    "EXT_buffer_reference2": "EXT_buffer_reference",
    "EXT_buffer_reference_uvec2": "EXT_buffer_reference",
    "EXT_control_flow_attributes2": "EXT_control_flow_attributes",
    "EXT_shader_atomic_float2": "EXT_shader_atomic_float",
    "EXT_mesh_shader": "EXT_shader_io_blocks",
    "NV_mesh_shader": "EXT_shader_io_blocks",
    "NV_shader_atomic_int64": "EXT_shader_atomic_int64",
    "NV_shader_subgroup_partitioned": "KHR_shader_subgroup_basic",
    "NV_integer_cooperative_matrix": "NV_cooperative_matrix",
    "ARB_shader_ballot": "ARB_gpu_shader_int64",
    "KHR_memory_scope_semantics": "EXT_shader_atomic_int64",
    "EXT_descriptor_heap": "EXT_nonuniform_qualifier",
    "NV_cooperative_matrix2": "KHR_cooperative_matrix",
}
