"""The ray-tracing stages, and ray queries."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.expr import Expr
from shadewright.back.hlsl.entry import Stage
from shadewright.back.hlsl.tables.builtins import COMPUTED
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.instructions import spell
from shadewright.back.names import enumerant
from shadewright.back.types import pointee
from shadewright.back.writer import SHARED
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import integer_value
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionModel, Op, StorageClass

SHADERS: Final = {
    ExecutionModel.RayGenerationKHR: "raygeneration",
    ExecutionModel.IntersectionKHR: "intersection",
    ExecutionModel.AnyHitKHR: "anyhit",
    ExecutionModel.ClosestHitKHR: "closesthit",
    ExecutionModel.MissKHR: "miss",
    ExecutionModel.CallableKHR: "callable",
}
_BUILTINS: Final = {
    BuiltIn.LaunchIdKHR: ("DispatchRaysIndex()", "uint3"),
    BuiltIn.LaunchSizeKHR: ("DispatchRaysDimensions()", "uint3"),
    BuiltIn.WorldRayOriginKHR: ("WorldRayOrigin()", "float3"),
    BuiltIn.WorldRayDirectionKHR: ("WorldRayDirection()", "float3"),
    BuiltIn.ObjectRayOriginKHR: ("ObjectRayOrigin()", "float3"),
    BuiltIn.ObjectRayDirectionKHR: ("ObjectRayDirection()", "float3"),
    BuiltIn.RayTminKHR: ("RayTMin()", "float"),
    BuiltIn.RayTmaxKHR: ("RayTCurrent()", "float"),
    BuiltIn.HitTNV: ("RayTCurrent()", "float"),
    BuiltIn.InstanceCustomIndexKHR: ("InstanceID()", "uint"),
    BuiltIn.InstanceId: ("InstanceIndex()", "uint"),
    BuiltIn.PrimitiveId: ("PrimitiveIndex()", "uint"),
    BuiltIn.RayGeometryIndexKHR: ("GeometryIndex()", "uint"),
    BuiltIn.ObjectToWorldKHR: ("ObjectToWorld4x3()", "float4x3"),
    BuiltIn.WorldToObjectKHR: ("WorldToObject4x3()", "float4x3"),
    BuiltIn.HitKindKHR: ("HitKind()", "uint"),
    BuiltIn.IncomingRayFlagsKHR: ("RayFlags()", "uint"),
}
_INCOMING: Final = (StorageClass.IncomingRayPayloadKHR, StorageClass.IncomingCallableDataKHR)
_CARRIED: Final = (*_INCOMING, StorageClass.RayPayloadKHR, StorageClass.CallableDataKHR, StorageClass.HitAttributeKHR)
_VERDICTS: Final = {Op.IgnoreIntersectionKHR: "IgnoreHit", Op.TerminateRayKHR: "AcceptHitAndEndSearch"}

_QUERY_ROWS: Final = {
    Op.RayQueryInitializeKHR: "$0.TraceRayInline($1, $u2, $u3, @make_ray($4, $5, $6, $7))",
    Op.RayQueryTerminateKHR: "$0.Abort()",
    Op.RayQueryGenerateIntersectionKHR: "$0.CommitProceduralPrimitiveHit($1)",
    Op.RayQueryConfirmIntersectionKHR: "$0.CommitNonOpaqueTriangleHit()",
    Op.RayQueryProceedKHR: "$0.Proceed()",
    Op.RayQueryGetRayTMinKHR: "$0.RayTMin()",
    Op.RayQueryGetRayFlagsKHR: "u:$0.RayFlags()",
    Op.RayQueryGetIntersectionCandidateAABBOpaqueKHR: "!$0.CandidateProceduralPrimitiveNonOpaque()",
    Op.RayQueryGetWorldRayDirectionKHR: "$0.WorldRayDirection()",
    Op.RayQueryGetWorldRayOriginKHR: "$0.WorldRayOrigin()",
    # In these, # is Candidate or Committed.
    Op.RayQueryGetIntersectionTypeKHR: "u:uint($0.#Type())",
    Op.RayQueryGetIntersectionTKHR: "$0.#RayT()",
    Op.RayQueryGetIntersectionInstanceCustomIndexKHR: "u:$0.#InstanceID()",
    Op.RayQueryGetIntersectionInstanceIdKHR: "u:$0.#InstanceIndex()",
    Op.RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR: "u:$0.#InstanceContributionToHitGroupIndex()",
    Op.RayQueryGetIntersectionGeometryIndexKHR: "u:$0.#GeometryIndex()",
    Op.RayQueryGetIntersectionPrimitiveIndexKHR: "u:$0.#PrimitiveIndex()",
    Op.RayQueryGetIntersectionBarycentricsKHR: "$0.#TriangleBarycentrics()",
    Op.RayQueryGetIntersectionFrontFaceKHR: "$0.#TriangleFrontFace()",
    Op.RayQueryGetIntersectionObjectRayDirectionKHR: "$0.#ObjectRayDirection()",
    Op.RayQueryGetIntersectionObjectRayOriginKHR: "$0.#ObjectRayOrigin()",
    Op.RayQueryGetIntersectionObjectToWorldKHR: "$0.#ObjectToWorld4x3()",
    Op.RayQueryGetIntersectionWorldToObjectKHR: "$0.#WorldToObject4x3()",
}


def ray_query(writer: HlslWriter, inst: Inst) -> Expr | None:
    """None if it is no instruction of a ray query."""
    row = _QUERY_ROWS.get(inst.op)
    if row is None:
        return None
    writer.need(65, "ray queries")
    if "#" in row:
        row = row.replace("#", "Committed" if integer_value(inst.args[1]) else "Candidate")
        row = row.replace("CommittedType", "CommittedStatus").replace("CandidateRayT", "CandidateTriangleRayT")
    return spell(writer, row, inst, inst.args)


class RayStage(Stage):
    """Payloads and attributes are static globals. The entry point stores the payload before it accepts or ignores."""

    def __init__(self, writer: HlslWriter) -> None:
        super().__init__(writer)
        writer.need(63, "ray-tracing stages")
        self.carried: dict[Inst, tuple[str, str]] = {}  # each variable's struct and name
        self.verdicts: dict[int, str] = {}

    def stage_variable(self, variable: Inst) -> None:
        writer = self.writer
        which = variable.decoration(Decoration.BuiltIn)
        if variable not in self.program.used:
            return
        own = writer.type_name(pointee(variable))
        if which in _BUILTINS:
            text, type = _BUILTINS[which]
        elif which in COMPUTED and "{" not in COMPUTED[which][0]:
            text, type = self.computed(which), ""
        else:
            raise writer.lacks(f"the built-in {enumerant('BuiltIn', which)}")
        if which == BuiltIn.RayGeometryIndexKHR:
            writer.need(65, "the geometry's index")
        writer.bind(variable, Expr(text if type == own else f"{own}({text})")).reads = SHARED

    def other_variable(self, variable: Inst) -> None:
        if variable.words[0] not in _CARRIED:
            super().other_variable(variable)
        self.carried[variable] = self.as_struct(variable, "static")

    def only(self, storage: tuple[int, ...], fallback: str) -> tuple[str, str]:
        """The struct and name of the variable of that kind. An unused one still tells the size of the struct."""
        for variable, carried in self.carried.items():
            if variable.words[0] in storage:
                return carried
        for variable in self.program.module.globals:
            if variable.op == Op.Variable and variable.words[0] in storage:
                self.other_variable(variable)
                return self.carried[variable]
        return fallback or self.empty_struct("Unused"), ""

    def instruction(self, inst: Inst) -> Expr | None:
        writer = self.writer
        op = inst.op
        if op in _VERDICTS:
            if op not in self.verdicts:
                self.verdicts[op] = writer.flag("ignore_hit" if op == Op.IgnoreIntersectionKHR else "end_search")
            return Expr(f"{self.verdicts[op]} = true")
        if op == Op.ReportIntersectionKHR:
            type, name = self.only((StorageClass.HitAttributeKHR,), "BuiltInTriangleIntersectionAttributes")
            return spell(writer, f"ReportHit($0, $u1, {name or f'({type})0'})", inst, inst.args)
        if op == Op.TraceRayKHR or op == Op.TraceNV:
            payload = self.payload(inst.args[10], StorageClass.RayPayloadKHR)
            row = f"TraceRay($0, $u1, $u2, $u3, $u4, $u5, @make_ray($6, $7, $8, $9), {payload})"
            return spell(writer, row, inst, inst.args[:10])
        if op == Op.ExecuteCallableKHR or op == Op.ExecuteCallableNV:
            payload = self.payload(inst.args[1], StorageClass.CallableDataKHR)
            return spell(writer, f"CallShader($u0, {payload})", inst, inst.args)
        raise writer.unknown(inst)

    def payload(self, operand: Inst, storage: int) -> str:
        """The KHR instructions name the variable, and the NV ones its location."""
        if operand in self.carried:
            return self.carried[operand][1]
        for variable in self.program.module.globals if operand.op == Op.Constant else []:
            carries = variable.op == Op.Variable and (variable.words[0] == storage or variable.words[0] in _INCOMING)
            if carries and variable.decoration(Decoration.Location) == integer_value(operand):
                if variable not in self.carried:
                    self.other_variable(variable)
                return self.carried[variable][1]
        raise self.writer.lacks("a payload that is not a whole variable")

    def entry_point(self) -> None:
        stage = self.program.stage
        self.attributes.append(f'[shader("{SHADERS[stage]}")]')
        after: list[str] = []
        if stage != ExecutionModel.RayGenerationKHR and stage != ExecutionModel.IntersectionKHR:
            type, name = self.only(_INCOMING, "")
            given = self.writer.names.local("incoming")
            self.parameters.append(f"inout {type} {given}")
            self.lines += [f"{name} = {given};"] if name else []
            after += [f"{given} = {name};"] if name else []
        if stage == ExecutionModel.AnyHitKHR or stage == ExecutionModel.ClosestHitKHR:
            type, name = self.only((StorageClass.HitAttributeKHR,), "BuiltInTriangleIntersectionAttributes")
            given = self.writer.names.local("attributes")
            self.parameters.append(f"{type} {given}")
            self.lines += [f"{name} = {given};"] if name else []
        self.call_inner()
        self.lines += after
        for op, flag in self.verdicts.items():
            self.lines += [f"if ({flag}) {{", f"    {_VERDICTS[op]}();", "}"]
        self.define("void", self.name)
