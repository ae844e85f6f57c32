#include "Evaluator.h"
#include "isochron/Lift/AffineEmitter.h"

using namespace isochron;
using namespace llvm;

Linear Linear::of(Value *V) {
  auto *Known = dyn_cast<ConstantInt>(V);
  if (Known && V->getType()->isIntegerTy(64))
    return {{}, Known->getSExtValue()};
  return {{{V, 1}}};
}

Linear &Linear::add(const Linear &Other, int64_t Scale) {
  Constant += Other.Constant * Scale;
  PerLane += Other.PerLane * Scale;
  for (const auto &Term : Other.Terms) {
    auto *Same = find_if(Terms, [&](auto &T) { return T.first == Term.first; });
    if (Same == Terms.end())
      Terms.emplace_back(Term.first, Term.second * Scale);
    else
      Same->second += Term.second * Scale;
  }
  erase_if(Terms, [](auto &T) { return T.second == 0; });
  return *this;
}

bool Linear::isIrregular() const {
  return any_of(Terms,
                [](auto &T) { return T.first->getType()->isVectorTy(); });
}

bool Linear::hasSameTerms(const Linear &Other) const {
  return std::is_permutation(Terms.begin(), Terms.end(), Other.Terms.begin(),
                             Other.Terms.end());
}

SmallVector<Member, 32> Gang::members() const {
  SmallVector<Member, 32> All;
  for (unsigned Row : Rows)
    for (unsigned Vector = 0; Vector < Masks.size(); ++Vector)
      All.push_back({Row, Vector});
  return All;
}

std::string isochron::nameOf(const isl::ast_expr &Id) {
  return isl::manage(isl_ast_expr_id_get_id(Id.get())).get_name();
}

SmallVector<isl::ast_expr, 4> isochron::operandsOf(const isl::ast_expr &Expr) {
  SmallVector<isl::ast_expr, 4> Operands;
  if (isl_ast_expr_get_type(Expr.get()) == isl_ast_expr_op)
    for (int I = 0, N = isl_ast_expr_op_get_n_arg(Expr.get()); I < N; ++I)
      Operands.push_back(isl::manage(isl_ast_expr_op_get_arg(Expr.get(), I)));
  return Operands;
}

Linear Evaluator::evaluate(const isl::ast_expr &Expr, Member Of) {
  isl_ast_expr *E = Expr.get();
  if (isl_ast_expr_get_type(E) == isl_ast_expr_int)
    return {{}, isl::manage(isl_ast_expr_int_get_val(E)).get_num_si()};
  if (isl_ast_expr_get_type(E) == isl_ast_expr_op) {
    SmallVector<Linear, 3> Operands;
    for (const isl::ast_expr &Operand : operandsOf(Expr))
      Operands.push_back(evaluate(Operand, Of));
    return apply(isl_ast_expr_op_get_type(E), Operands);
  }
  std::string Name = nameOf(Expr);
  const Binding &Bound = Names.at(Name);
  if (!Bound.V)
    return evaluate(Bound.Alias, Of);
  Linear Result = Linear::of(Bound.V);
  if (Name == Current.JamIterator)
    Result.Constant += Of.Row;
  if (Name == Current.LanesIterator) {
    Result.Constant += int64_t(Of.Vector) * Current.Lanes;
    Result.PerLane = 1;
  }
  return Result;
}

Linear Evaluator::apply(isl_ast_expr_op_type Op, ArrayRef<Linear> Operands) {
  if (Op == isl_ast_expr_op_add || Op == isl_ast_expr_op_sub)
    return Linear(Operands[0])
        .add(Operands[1], Op == isl_ast_expr_op_add ? 1 : -1);
  if (Op == isl_ast_expr_op_minus)
    return Linear().add(Operands[0], -1);
  if (Op == isl_ast_expr_op_mul)
    for (unsigned Side : {0, 1})
      if (Operands[Side].Terms.empty() && Operands[Side].PerLane == 0)
        return Linear().add(Operands[1 - Side], Operands[Side].Constant);
  // isl knows the dividend's sign only in the active lanes, and the others
  // count towards the bounds of a gang's loops.
  if (Op == isl_ast_expr_op_pdiv_q && !Operands[0].isUniform())
    Op = isl_ast_expr_op_fdiv_q;
  for (const Application &Earlier : Known)
    if (Earlier.Op == Op && ArrayRef(Earlier.Operands) == Operands)
      return Linear::of(Earlier.Result);
  SmallVector<Value *, 3> Values;
  for (const Linear &Operand : Operands)
    Values.push_back(emit(Operand));
  unify(Values);
  Known.push_back({Op, SmallVector<Linear, 2>(Operands),
                   emitAffineOperator(B, Op, Values)});
  return Linear::of(Known.back().Result);
}

Value *Evaluator::emit(const isl::ast_expr &Expr, Member Of) {
  return emit(evaluate(Expr, Of));
}

Value *Evaluator::emit(const Linear &Form) {
  Value *Sum = nullptr;
  auto Add = [&](Value *Term) {
    Value *Pair[] = {Sum ? Sum : Term, Term};
    unify(Pair);
    Sum = Sum ? B.CreateAdd(Pair[0], Pair[1]) : Term;
  };
  for (auto [V, Weight] : Form.Terms)
    Add(Weight == 1
            ? V
            : B.CreateMul(V, ConstantInt::getSigned(V->getType(), Weight)));
  if (Form.PerLane != 0) {
    SmallVector<Constant *, 16> Offsets;
    for (unsigned Lane = 0; Lane < Current.Lanes; ++Lane)
      Offsets.push_back(B.getInt64(Form.Constant + Form.PerLane * Lane));
    Add(ConstantVector::get(Offsets));
  } else if (Form.Constant != 0 || !Sum) {
    Add(B.getInt64(Form.Constant));
  }
  return Sum;
}

Value *Evaluator::emitBound(const isl::ast_expr &Expr, bool IsUpper) {
  SmallVector<isl::ast_expr, 4> Operands = operandsOf(Expr);
  SmallVector<Value *> Bounds;
  if (!Operands.empty()) {
    isl_ast_expr_op_type Op = isl_ast_expr_op_get_type(Expr.get());
    if (Op == isl_ast_expr_op_min || Op == isl_ast_expr_op_max) {
      for (const isl::ast_expr &Operand : Operands)
        Bounds.push_back(emitBound(Operand, IsUpper));
      return emitAffineOperator(B, Op, Bounds);
    }
  }
  // Of members that differ by a constant, only the extreme one counts.
  SmallVector<Linear> Candidates;
  for (Member Of : Current.members()) {
    Linear Form = evaluate(Expr, Of);
    if (!Form.isIrregular()) {
      int64_t Reach = std::exchange(Form.PerLane, 0) * (Current.Lanes - 1);
      Form.Constant += (Reach > 0) == IsUpper ? Reach : 0;
    }
    if (Candidates.empty() || !Form.hasSameTerms(Candidates.back()))
      Candidates.push_back(Form);
    else if ((Form.Constant > Candidates.back().Constant) == IsUpper)
      Candidates.back() = Form;
  }
  for (const Linear &Form : Candidates) {
    Value *V = emit(Form);
    Bounds.push_back(!Form.isIrregular() ? V
                     : IsUpper           ? B.CreateIntMaxReduce(V, true)
                                         : B.CreateIntMinReduce(V, true));
  }
  return emitAffineOperator(
      B, IsUpper ? isl_ast_expr_op_max : isl_ast_expr_op_min, Bounds);
}

Value *Evaluator::emitAllHold(const isl::ast_expr &Test) {
  if (!variationOf(Test))
    return asCondition(B, emit(Test, {Current.Rows.front()}));
  SmallVector<isl::ast_expr, 4> Operands = operandsOf(Test);
  isl_ast_expr_op_type Op = isl_ast_expr_op_get_type(Test.get());
  auto Compare = [&](CmpInst::Predicate Predicate) {
    isl::ast_expr Difference =
        isl::manage(isl_ast_expr_sub(Operands[0].copy(), Operands[1].copy()));
    bool IsUpper = ICmpInst::isLE(Predicate) || ICmpInst::isLT(Predicate);
    return B.CreateICmp(Predicate, emitBound(Difference, IsUpper),
                        B.getInt64(0));
  };
  switch (Op) {
  case isl_ast_expr_op_le:
    return Compare(CmpInst::ICMP_SLE);
  case isl_ast_expr_op_lt:
    return Compare(CmpInst::ICMP_SLT);
  case isl_ast_expr_op_ge:
    return Compare(CmpInst::ICMP_SGE);
  case isl_ast_expr_op_gt:
    return Compare(CmpInst::ICMP_SGT);
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then:
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else:
    return emitAffineOperator(
        B, Op, {emitAllHold(Operands[0]), emitAllHold(Operands[1])});
  default:
    return B.getFalse();
  }
}

bool Evaluator::mentions(const isl::ast_expr &Expr, StringRef Name) const {
  if (isl_ast_expr_get_type(Expr.get()) != isl_ast_expr_id)
    return any_of(operandsOf(Expr), [&](const isl::ast_expr &Operand) {
      return mentions(Operand, Name);
    });
  std::string Own = nameOf(Expr);
  auto Bound = Names.find(Own);
  return Own == Name || (Bound != Names.end() && !Bound->second.V &&
                         mentions(Bound->second.Alias, Name));
}

unsigned Evaluator::variationOf(const isl::ast_expr &Expr) const {
  return (Current.Rows.size() > 1 && mentions(Expr, Current.JamIterator) ? ByRow
                                                                         : 0) |
         (Current.Lanes > 1 && mentions(Expr, Current.LanesIterator) ? ByLane
                                                                     : 0);
}

Value *Evaluator::splat(Value *V) {
  return V->getType()->isVectorTy() ? V : B.CreateVectorSplat(Current.Lanes, V);
}

void Evaluator::unify(MutableArrayRef<Value *> Values) {
  if (any_of(Values, [](Value *V) { return V->getType()->isVectorTy(); }))
    for (Value *&V : Values)
      V = splat(V);
}

Value *Evaluator::both(Value *First, Value *Second) {
  if (!First || !Second)
    return First ? First : Second;
  Value *Pair[] = {First, Second};
  unify(Pair);
  return B.CreateLogicalAnd(Pair[0], Pair[1]);
}
