"""Functions for ray tracing, ray queries and hit objects."""

from __future__ import annotations

from shadewright.spirv.spec import StorageClass

_RAY = "vec3 origin, float tMin, vec3 direction, float tMax"
_TRACE = f"accelerationStructureEXT scene, uint flags, uint mask, uint recordOffset, uint recordStride, uint missIndex, {_RAY}"
_PAYLOAD = f"@located(payload, #{StorageClass.RayPayloadKHR}, #{StorageClass.IncomingRayPayloadKHR})"
_CALLABLE = f"@located(callable, #{StorageClass.CallableDataKHR}, #{StorageClass.IncomingCallableDataKHR})"
_TRACERS = "@rgen,rchit,rmiss"
_CALLERS = "@rgen,rchit,rmiss,rcall"
_QUERY = "ref rayQueryEXT query"
_SPHERES = "NV_linear_swept_spheres"
_CLUSTERS = "NV_cluster_acceleration_structure"
_POSITIONS = "EXT_ray_tracing_position_fetch"


def _row(result: str, parameters: str, requirement: str, op: str, attributes: int = 0) -> str:
    """Each parameter is an operand, in order; an `out` one takes the result."""
    special = {"payload": _PAYLOAD, "callable": _CALLABLE, "committed": "@integer(committed)"}
    special["attributes"] = f"@located(attributes, #{attributes})"
    declared = [parameter.split() for parameter in parameters.split(", ") if parameter]
    operands = ["&" + w[-1] if w[0] == "ref" else special.get(w[-1], w[-1]) for w in declared if w[0] != "out"]
    output = "".join([f" -> {words[-1]}" for words in declared if words[0] == "out"])
    return f"{result} ({parameters}); ; {requirement}; {op}({', '.join(operands)}){output}"


def _getter(type: str, parameters: str, requirement: str, op: str) -> str:
    if type[-1] == "]":
        return _row("void", f"{parameters}, out {type} values", requirement, op)
    return _row(type, parameters, requirement, op)


_OF_RAY = {"RayTMin": "float", "RayFlags": "uint", "WorldRayOrigin": "vec3", "WorldRayDirection": "vec3"}
_OF_INTERSECTION = {
    "Type": "uint", "T": "float", "InstanceCustomIndex": "int", "InstanceId": "int", "GeometryIndex": "int",
    "InstanceShaderBindingTableRecordOffset": "uint", "PrimitiveIndex": "int", "Barycentrics": "vec2",
    "FrontFace": "bool", "ObjectRayDirection": "vec3", "ObjectRayOrigin": "vec3", "ObjectToWorld": "mat4x3",
    "WorldToObject": "mat4x3",
}  # fmt: skip
_OF_SHAPE = {
    "ClusterId": ("int", _CLUSTERS), "SpherePosition": ("vec3", _SPHERES), "SphereRadius": ("float", _SPHERES),
    "LSSPositions": ("vec3[2]", _SPHERES), "LSSRadii": ("float[2]", _SPHERES),
}  # fmt: skip
_OF_HIT = {
    "IsEmpty": "bool", "IsMiss": "bool", "IsHit": "bool", "GetRayTMin": "float", "GetRayTMax": "float",
    "GetWorldRayOrigin": "vec3", "GetWorldRayDirection": "vec3", "GetObjectRayOrigin": "vec3",
    "GetObjectRayDirection": "vec3", "GetWorldToObject": "mat4x3", "GetObjectToWorld": "mat4x3",
    "GetInstanceCustomIndex": "int", "GetInstanceId": "int", "GetGeometryIndex": "int", "GetPrimitiveIndex": "int",
    "GetHitKind": "uint", "GetCurrentTime": "float", "GetShaderBindingTableRecordIndex": "uint",
    "GetShaderRecordBufferHandle": "uvec2",
}  # fmt: skip
_HIT = "accelerationStructureEXT scene, int instance, int primitive, int geometry, uint kind"
_HIT_ACTIONS = {
    "TraceRay": f"{_TRACE}, const int payload",
    "TraceRayMotion": f"{_TRACE}, float time, const int payload",
    "RecordEmpty": "",
    "ExecuteShader": "const int payload",
    "GetAttributes": "const int attributes",
}
_VENDOR_HIT_ACTIONS = {
    "NV": {
        "RecordHit": f"{_HIT}, uint recordOffset, uint recordStride, {_RAY}, const int attributes",
        "RecordHitMotion": f"{_HIT}, uint recordOffset, uint recordStride, {_RAY}, float time, const int attributes",
        "RecordHitWithIndex": f"{_HIT}, uint record, {_RAY}, const int attributes",
        "RecordHitWithIndexMotion": f"{_HIT}, uint record, {_RAY}, float time, const int attributes",
        "RecordMiss": f"uint record, {_RAY}",
        "RecordMissMotion": f"uint record, {_RAY}, float time",
    },
    "EXT": {
        "RecordMiss": f"uint flags, uint record, {_RAY}",
        "RecordMissMotion": f"uint flags, uint record, {_RAY}, float time",
        "RecordFromQuery": f"{_QUERY}, uint record, const int attributes",
        "SetShaderBindingTableRecordIndex": "uint record",
    },
}


def _hit_objects(vendor: str) -> dict[str, str | list[str]]:
    hit = f"ref hitObject{vendor} hit"
    requirement = f"{vendor}_shader_invocation_reorder {_TRACERS}"
    storage = getattr(StorageClass, f"HitObjectAttribute{vendor}")
    rows: dict[str, str | list[str]] = {}
    for name, type in _OF_HIT.items():
        rows[f"hitObject{name}{vendor}"] = _getter(type, hit, requirement, f"HitObject{name}{vendor}")
    for name, parameters in (_HIT_ACTIONS | _VENDOR_HIT_ACTIONS[vendor]).items():
        rows[f"hitObject{name}{vendor}"] = _row(
            "void", f"{hit}, {parameters}".rstrip(", "), requirement, f"HitObject{name}{vendor}", storage
        )
    reorder = f"{vendor}_shader_invocation_reorder @rgen"
    rows[f"reorderThread{vendor}"] = [
        _row("void", "uint hint, uint bits", reorder, f"ReorderThreadWithHint{vendor}"),
        _row("void", hit, reorder, f"ReorderThreadWithHitObject{vendor}"),
        _row("void", f"{hit}, uint hint, uint bits", reorder, f"ReorderThreadWithHitObject{vendor}"),
    ]
    return rows


_COMMITTED = f"{_QUERY}, const bool committed"
_MICRO_TRIANGLE = "accelerationStructureEXT scene, int instance, int geometry, int primitive, ivec2 barycentrics"
_EXT_HIT = "ref hitObjectEXT hit"

FUNCTIONS: dict[str, str | list[str]] = {
    "traceRayEXT": _row("void", f"{_TRACE}, const int payload", f"EXT_ray_tracing {_TRACERS}", "TraceRayKHR"),
    "traceRayMotionNV": _row(
        "void", f"{_TRACE}, float time, const int payload", f"NV_ray_tracing_motion_blur {_TRACERS}", "TraceRayMotionNV"
    ),
    "executeCallableEXT": _row(
        "void", "uint record, const int callable", f"EXT_ray_tracing {_CALLERS}", "ExecuteCallableKHR"
    ),
    "reportIntersectionEXT": "bool (float t, uint kind); ; EXT_ray_tracing @rint; ReportIntersectionKHR",
    "traceNV": f"void ({_TRACE}, const int location); ; NV_ray_tracing {_TRACERS}; TraceNV",
    "executeCallableNV": f"void (uint record, const int location); ; NV_ray_tracing {_CALLERS}; ExecuteCallableNV",
    "reportIntersectionNV": "bool (float t, uint kind); ; NV_ray_tracing @rint; ReportIntersectionNV",
    "ignoreIntersectionNV": [
        "Ends the shader and rejects this hit.",
        "void (); ; NV_ray_tracing @rahit; IgnoreIntersectionNV",
    ],
    "terminateRayNV": [
        "Ends the shader, accepts this hit and stops the search.",
        "void (); ; NV_ray_tracing @rahit; TerminateRayNV",
    ],
    "rayQueryInitializeEXT": [
        "Sets up a query with its scene and ray.",
        _row(
            "void",
            f"{_QUERY}, accelerationStructureEXT scene, uint flags, uint mask, {_RAY}",
            "EXT_ray_query",
            "RayQueryInitializeKHR",
        ),
    ],
    "rayQueryProceedEXT": [
        "Searches on, and returns whether there is a candidate to judge.",
        _row("bool", _QUERY, "EXT_ray_query", "RayQueryProceedKHR"),
    ],
    "rayQueryTerminateEXT": ["Ends the search.", _row("void", _QUERY, "EXT_ray_query", "RayQueryTerminateKHR")],
    "rayQueryConfirmIntersectionEXT": [
        "Accepts the candidate triangle.",
        _row("void", _QUERY, "EXT_ray_query", "RayQueryConfirmIntersectionKHR"),
    ],
    "rayQueryGenerateIntersectionEXT": [
        "Accepts a hit inside the candidate box, at a given distance.",
        _row("void", f"{_QUERY}, float t", "EXT_ray_query", "RayQueryGenerateIntersectionKHR"),
    ],
    **{
        f"rayQueryGet{name}EXT": _getter(type, _QUERY, "EXT_ray_query", f"RayQueryGet{name}KHR")
        for name, type in (_OF_RAY | {"IntersectionCandidateAABBOpaque": "bool"}).items()
    },
    **{
        f"rayQueryGetIntersection{name}EXT": _getter(
            type, _COMMITTED, "EXT_ray_query", f"RayQueryGetIntersection{name}KHR"
        )
        for name, type in _OF_INTERSECTION.items()
    },
    "rayQueryGetIntersectionTriangleVertexPositionsEXT": _getter(
        "vec3[3]", _COMMITTED, _POSITIONS, "RayQueryGetIntersectionTriangleVertexPositionsKHR"
    ),
    **{
        f"rayQueryGetIntersection{name}NV": _getter(type, _COMMITTED, requirement, f"RayQueryGetIntersection{name}NV")
        for name, (type, requirement) in (_OF_SHAPE | {"LSSHitValue": ("float", _SPHERES)}).items()
    },
    **{
        f"hitObjectGet{name}NV": _getter(
            type, "ref hitObjectNV hit", f"{requirement} {_TRACERS}", f"HitObjectGet{name}NV"
        )
        for name, (type, requirement) in _OF_SHAPE.items()
    },
    **{f"rayQueryIs{s}HitNV": _getter("bool", _COMMITTED, _SPHERES, f"RayQueryIs{s}HitNV") for s in ("Sphere", "LSS")},
    **{
        f"hitObjectIs{s}HitNV": _getter("bool", "ref hitObjectNV hit", f"{_SPHERES} {_TRACERS}", f"HitObjectIs{s}HitNV")
        for s in ("Sphere", "LSS")
    },
    **_hit_objects("NV"),
    **_hit_objects("EXT"),
    "hitObjectGetRayFlagsEXT": _getter(
        "uint", _EXT_HIT, f"EXT_shader_invocation_reorder {_TRACERS}", "HitObjectGetRayFlagsEXT"
    ),
    "hitObjectGetIntersectionTriangleVertexPositionsEXT": _getter(
        "vec3[3]",
        _EXT_HIT,
        f"EXT_shader_invocation_reorder {_TRACERS}",
        "HitObjectGetIntersectionTriangleVertexPositionsEXT",
    ),
    **{
        f"hitObject{name}ExecuteEXT": [
            _row(
                "void",
                f"{_EXT_HIT}{before}, const int payload",
                "EXT_shader_invocation_reorder @rgen",
                f"HitObject{op}",
            ),
            _row(
                "void",
                f"{_EXT_HIT}{before}, uint hint, uint bits, const int payload",
                "EXT_shader_invocation_reorder @rgen",
                f"HitObject{op}",
            ).replace(f"hint, bits, {_PAYLOAD}", f"{_PAYLOAD}, hint, bits"),
        ]
        for name, before, op in (
            ("Reorder", "", "ReorderExecuteShaderEXT"),
            ("TraceReorder", f", {_TRACE}", "TraceReorderExecuteEXT"),
            ("TraceMotionReorder", f", {_TRACE}, float time", "TraceMotionReorderExecuteEXT"),
        )
    },
    "fetchMicroTriangleVertexPositionNV": f"vec3 ({_MICRO_TRIANGLE}); ; NV_displacement_micromap; FetchMicroTriangleVertexPositionNV",
    "fetchMicroTriangleVertexBarycentricNV": f"vec2 ({_MICRO_TRIANGLE}); ; NV_displacement_micromap; FetchMicroTriangleVertexBarycentricNV",
}
