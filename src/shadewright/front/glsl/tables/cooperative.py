"""Functions on cooperative matrices, cooperative vectors and tensors."""

from __future__ import annotations

_KHR = "KHR_cooperative_matrix"
_NV = "NV_cooperative_matrix"
_VECTORS = "NV_cooperative_vector"
_MATRIX2 = "NV_cooperative_matrix2"
_QCOM = "QCOM_cooperative_matrix_conversion"
_AT = "ref any memory, any element, uint stride"
_ELEMENT = "@element(memory, element)"
_INPUT = "out coopvecNV* result, coopvecNV* v, const int inputKind, ref any matrix, any offset, const int matrixKind"
_SHAPE = "const uint M, const uint K, const int layout, const bool transpose, uint stride"
_PASSED = "v, inputKind, &matrix, offset, matrixKind"


def _tensor_setter(type: str, op: str) -> str:
    return f"=tensor ({type}* tensor, ... values); ; {_MATRIX2}; {op}"


FUNCTIONS: dict[str, str | list[str]] = {
    "coopMatLoad": f"void (out coopmat* m, {_AT}, const int layout); ; {_KHR}; "
    f"CooperativeMatrixLoadKHR({_ELEMENT}, layout, stride, @access(memory, #0)) -> m",
    "coopMatStore": f"void (coopmat* m, {_AT}, const int layout); ; {_KHR}; "
    f"CooperativeMatrixStoreKHR({_ELEMENT}, m, layout, stride, @access(memory, #1))",
    "coopMatMulAdd": [
        f"=c (coopmat* a, coopmat* b, coopmat* c{extra}); ; {_KHR}; CooperativeMatrixMulAddKHR(a, b, c, @signedness(a, b, c, c))"
        for extra in ("", ", const int operands")
    ],
    "coopMatLoadNV": f"void (out coopmatNV* m, {_AT}, const bool columnMajor); ; {_NV}; "
    f"CooperativeMatrixLoadNV({_ELEMENT}, stride, columnMajor, @access(memory, #0)) -> m",
    "coopMatStoreNV": f"void (coopmatNV* m, {_AT}, const bool columnMajor); ; {_NV}; "
    f"CooperativeMatrixStoreNV({_ELEMENT}, m, stride, columnMajor, @access(memory, #1))",
    "coopMatMulAddNV": f"=c (coopmatNV* a, coopmatNV* b, coopmatNV* c); ; {_NV}; CooperativeMatrixMulAddNV",
    "coopMatTransposeNV": [
        "A cooperative matrix with its rows and columns swapped.",
        f"void (out coopmat* result, coopmat* m); ; {_MATRIX2}; CooperativeMatrixTransposeNV(m) -> result",
    ],
    "coopMatLoadTensorNV": [
        f"void (inout coopmat* m, ref any memory, any element, tensorLayoutNV* layout{view}); ; {_MATRIX2}; "
        f"CooperativeMatrixLoadTensorNV({_ELEMENT}, m, layout, @access(memory, #0), {operands}) -> m"
        for view, operands in (("", "#0"), (", tensorViewNV* view", "#1, view"))
    ],
    "coopMatStoreTensorNV": [
        f"void (coopmat* m, ref any memory, any element, tensorLayoutNV* layout{view}); ; {_MATRIX2}; "
        f"CooperativeMatrixStoreTensorNV({_ELEMENT}, m, layout, @access(memory, #1), {operands})"
        for view, operands in (("", "#0"), (", tensorViewNV* view", "#1, view"))
    ],
    "sliceTensorLayoutNV": [
        "The layout of a part of a tensor.",
        _tensor_setter("tensorLayoutNV", "TensorLayoutSliceNV(@rest(tensor))"),
    ],
    **{
        f"setTensorLayout{name}NV": _tensor_setter("tensorLayoutNV", f"TensorLayoutSet{name}NV(@rest(tensor))")
        for name in ("BlockSize", "Dimension", "Stride", "ClampValue")
    },
    **{
        f"setTensorView{name}NV": _tensor_setter("tensorViewNV", f"TensorViewSet{name.rstrip('s')}NV(@rest(tensor))")
        for name in ("Dimensions", "Stride", "Clip")
    },
    "coopVecLoadNV": f"void (out coopvecNV* v, ref any memory, any offset); ; {_VECTORS}; "
    "CooperativeVectorLoadNV(&memory, offset, @access(memory, #0)) -> v",
    "coopVecStoreNV": f"void (coopvecNV* v, ref any memory, any offset); ; {_VECTORS}; "
    "CooperativeVectorStoreNV(&memory, offset, v, @access(memory, #1))",
    "coopVecMatMulNV": f"void ({_INPUT}, {_SHAPE}); ; {_VECTORS}; "
    f"CooperativeVectorMatrixMulNV({_PASSED}, M, K, layout, transpose, stride, @signedness(stride, v, stride, result)) -> result",
    "coopVecMatMulAddNV": f"void ({_INPUT}, ref any bias, any biasOffset, const int biasKind, {_SHAPE}); ; {_VECTORS}; "
    f"CooperativeVectorMatrixMulAddNV({_PASSED}, &bias, biasOffset, biasKind, M, K, layout, transpose, stride, "
    "@signedness(stride, v, stride, result)) -> result",
    "coopVecOuterProductAccumulateNV": "void (coopvecNV* a, coopvecNV* b, ref any memory, any offset, uint stride, "
    f"const int layout, const int kind); ; {_VECTORS}; "
    "CooperativeVectorOuterProductAccumulateNV(&memory, offset, a, b, layout, kind, stride)",
    "coopVecReduceSumAccumulateNV": f"void (coopvecNV* v, ref any memory, any offset); ; {_VECTORS}; "
    "CooperativeVectorReduceSumAccumulateNV(&memory, offset, v)",
    "bitcastQCOM": [
        "Copies an array's bits into an array of another type.",
        f"void (any source, out any result); ; {_QCOM}; BitCastArrayQCOM(source) -> result",
    ],
    "extractSubArrayQCOM": [
        "Copies a part of an array.",
        f"void (any source, any start, out any result); ; {_QCOM}; ExtractSubArrayQCOM(source, start) -> result",
    ],
    "vectorToCoopmatQCOM": [
        "Builds a cooperative matrix from an array in each invocation.",
        f"void (any source, out coopmat* m); ; {_QCOM}; CompositeConstructCoopMatQCOM(source) -> m",
    ],
    "coopmatToVectorQCOM": [
        "Hands a cooperative matrix out as an array in each invocation.",
        f"void (coopmat* m, out any result); ; {_QCOM}; CompositeExtractCoopMatQCOM(m) -> result",
    ],
    "tensorSizeARM": [
        "A tensor's size along one dimension.",
        "uint (tensorARM* tensor, const uint dimension); ; ARM_tensors; TensorQuerySizeARM(tensor, dimension)",
    ],
    "tensorReadARM": [
        f"void (tensorARM* tensor, any at, out any data{parameters}); ; ARM_tensors; TensorReadARM(tensor, at{operands}) -> data"
        for parameters, operands in (
            ("", ""),
            (", const uint options", ", #options"),
            (", const uint options, any outside", ", #options, outside"),
        )
    ],
    "tensorWriteARM": [
        f"void (tensorARM* tensor, any at, any data{parameters}); ; ARM_tensors; TensorWriteARM(tensor, at, data{operands})"
        for parameters, operands in (("", ""), (", const uint options", ", #options"))
    ],
}
