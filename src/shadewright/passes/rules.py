"""Algebraic rewrites, one a line. `rewrite` explains the notation."""

from __future__ import annotations

from shadewright._shim import Final

RULES: Final = """
IAdd(a 0) = a
IAdd(a SNegate(b)) = ISub(a b)
IAdd(ISub(a b) b) = a
IAdd(IAdd(a K) L) = IAdd(a IAdd(K L))
IAdd(ISub(a K) L) = IAdd(a ISub(L K))
ISub(a 0) = a
ISub(a a) = 0
ISub(0 a) = SNegate(a)
ISub(a SNegate(b)) = IAdd(a b)
ISub(IAdd(a b) b) = a
ISub(IAdd(b a) b) = a
ISub(IAdd(a K) L) = IAdd(a ISub(K L))
ISub(ISub(a K) L) = ISub(a IAdd(K L))
IMul(a 0) = 0
IMul(a 1) = a
IMul(a -1) = SNegate(a)
IMul(IMul(a K) L) = IMul(a IMul(K L))
SDiv(a 1) = a
UDiv(a 1) = a
SRem(a 1) = 0
SMod(a 1) = 0
UMod(a 1) = 0
SNegate(SNegate(a)) = a
SNegate(ISub(a b)) = ISub(b a)
SMin(a a) = a
SMax(a a) = a
UMin(a a) = a
UMax(a a) = a

Not(Not(a)) = a
BitwiseAnd(a a) = a
BitwiseAnd(a 0) = 0
BitwiseAnd(a -1) = a
BitwiseAnd(BitwiseAnd(a K) L) = BitwiseAnd(a BitwiseAnd(K L))
BitwiseOr(a a) = a
BitwiseOr(a 0) = a
BitwiseOr(a -1) = -1
BitwiseOr(BitwiseOr(a K) L) = BitwiseOr(a BitwiseOr(K L))
BitwiseXor(a a) = 0
BitwiseXor(a 0) = a
BitwiseXor(a -1) = Not(a)
BitwiseXor(BitwiseXor(a K) L) = BitwiseXor(a BitwiseXor(K L))
ShiftLeftLogical(a 0) = a
ShiftRightLogical(a 0) = a
ShiftRightArithmetic(a 0) = a

IEqual(a a) = 1
INotEqual(a a) = 0
INotEqual(Select(a 1 0) 0) = a
SLessThan(a a) = 0
ULessThan(a a) = 0
ULessThan(a 0) = 0
UGreaterThanEqual(a 0) = 1

LogicalAnd(a a) = a
LogicalAnd(a 0) = 0
LogicalAnd(a 1) = a
LogicalOr(a a) = a
LogicalOr(a 0) = a
LogicalOr(a 1) = 1
LogicalEqual(a 1) = a
LogicalEqual(a 0) = LogicalNot(a)
LogicalNotEqual(a 0) = a
LogicalNotEqual(a 1) = LogicalNot(a)
LogicalNot(LogicalNot(a)) = a
LogicalNot(IEqual(a b)) = INotEqual(a b)
LogicalNot(INotEqual(a b)) = IEqual(a b)
LogicalNot(FOrdEqual(a b)) = FUnordNotEqual(a b)
LogicalNot(FUnordNotEqual(a b)) = FOrdEqual(a b)

Select(a b b) = b
Select(1 a b) = a
Select(0 a b) = b
Select(LogicalNot(a) b c) = Select(a c b)
Select(a 1 0) = a
Select(a 0 1) = LogicalNot(a)
Select(a b a) = LogicalAnd(a b)
Select(a b 0) = LogicalAnd(a b)
Select(a a b) = LogicalOr(a b)
Select(a 1 b) = LogicalOr(a b)

FAdd(a -0.0) = a
FAdd(a 0) ~ a
FAdd(a FNegate(b)) = FSub(a b)
FSub(a 0) = a
FSub(0 a) ~ FNegate(a)
FSub(a FNegate(b)) = FAdd(a b)
FMul(a 1) = a
FMul(a -1) = FNegate(a)
FMul(FNegate(a) FNegate(b)) = FMul(a b)
FMul(FNegate(a) K) = FMul(a FNegate(K))
FDiv(a 1) = a
FDiv(FNegate(a) K) = FDiv(a FNegate(K))
FNegate(FNegate(a)) = a
VectorTimesScalar(a 1) = a
MatrixTimesScalar(a 1) = a
FAbs(FAbs(a)) = FAbs(a)
FAbs(FNegate(a)) = FAbs(a)
FMin(a a) = a
FMax(a a) = a
FClamp(FClamp(a b c) b c) = FClamp(a b c)
Floor(Floor(a)) = Floor(a)

CopyObject(a) = a
CopyLogical(CopyLogical(a)) = a
Bitcast(a) = a
Bitcast(Bitcast(a)) = a
Transpose(Transpose(a)) = a
Image(SampledImage(a b)) = a
"""
