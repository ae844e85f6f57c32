#include "isochron/Lift/AffineEmitter.h"

using namespace llvm;

Value *isochron::asCondition(IRBuilderBase &B, Value *V) {
  return V->getType()->isIntOrIntVectorTy(1) ? V : B.CreateIsNotNull(V);
}

/// Division by a positive divisor, rounding down.
static Value *emitFloorDivision(IRBuilderBase &B, Value *L, Value *R) {
  Value *Negative = B.CreateAShr(L, 63);
  return B.CreateXor(B.CreateUDiv(B.CreateXor(L, Negative), R), Negative);
}

static Value *emitBinary(IRBuilderBase &B, isl_ast_expr_op_type Op, Value *L,
                         Value *R) {
  using isochron::asCondition;
  switch (Op) {
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then:
    return B.CreateAnd(asCondition(B, L), asCondition(B, R));
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else:
    return B.CreateOr(asCondition(B, L), asCondition(B, R));
  case isl_ast_expr_op_max:
    return B.CreateBinaryIntrinsic(Intrinsic::smax, L, R);
  case isl_ast_expr_op_min:
    return B.CreateBinaryIntrinsic(Intrinsic::smin, L, R);
  case isl_ast_expr_op_add:
    return B.CreateAdd(L, R);
  case isl_ast_expr_op_sub:
    return B.CreateSub(L, R);
  case isl_ast_expr_op_mul:
    return B.CreateMul(L, R);
  case isl_ast_expr_op_div:
    return B.CreateSDiv(L, R);
  case isl_ast_expr_op_fdiv_q:
    return emitFloorDivision(B, L, R);
  case isl_ast_expr_op_pdiv_q:
    return B.CreateUDiv(L, R);
  case isl_ast_expr_op_pdiv_r:
    return B.CreateURem(L, R);
  case isl_ast_expr_op_zdiv_r:
    return B.CreateSRem(L, R);
  case isl_ast_expr_op_eq:
    return B.CreateICmpEQ(L, R);
  case isl_ast_expr_op_le:
    return B.CreateICmpSLE(L, R);
  case isl_ast_expr_op_lt:
    return B.CreateICmpSLT(L, R);
  case isl_ast_expr_op_ge:
    return B.CreateICmpSGE(L, R);
  case isl_ast_expr_op_gt:
    return B.CreateICmpSGT(L, R);
  default:
    llvm_unreachable("not an operator of affine expressions");
  }
}

Value *isochron::emitAffineOperator(IRBuilderBase &B, isl_ast_expr_op_type Op,
                                    ArrayRef<Value *> Operands) {
  if (Op == isl_ast_expr_op_minus)
    return B.CreateNeg(Operands[0]);
  if (Op == isl_ast_expr_op_cond || Op == isl_ast_expr_op_select)
    return B.CreateSelect(asCondition(B, Operands[0]), Operands[1],
                          Operands[2]);
  Value *Result = Operands[0];
  for (Value *Next : Operands.drop_front())
    Result = emitBinary(B, Op, Result, Next);
  return Result;
}

Value *isochron::emitAffine(IRBuilderBase &B, const isl::ast_expr &Expr,
                            function_ref<Value *(StringRef)> Lookup) {
  isl_ast_expr *E = Expr.get();
  if (isl_ast_expr_get_type(E) == isl_ast_expr_int)
    return B.getInt64(isl::manage(isl_ast_expr_int_get_val(E)).get_num_si());
  if (isl_ast_expr_get_type(E) == isl_ast_expr_id)
    return Lookup(isl::manage(isl_ast_expr_id_get_id(E)).get_name());
  SmallVector<Value *, 3> Operands;
  for (int I = 0, N = isl_ast_expr_op_get_n_arg(E); I < N; ++I)
    Operands.push_back(
        emitAffine(B, isl::manage(isl_ast_expr_op_get_arg(E, I)), Lookup));
  return emitAffineOperator(B, isl_ast_expr_op_get_type(E), Operands);
}
