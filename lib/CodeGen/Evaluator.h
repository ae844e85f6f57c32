/// \file
/// Evaluates isl's expressions for the members of a gang, keeping them symbolic
/// for as long as they are affine. That shows which addresses are consecutive
/// across the lanes and which coincide between rows.
#ifndef ISOCHRON_LIB_CODEGEN_EVALUATOR_H
#define ISOCHRON_LIB_CODEGEN_EVALUATOR_H

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/IRBuilder.h"
#include "isl/isl-noexceptions.h"
#include <map>

namespace isochron {

/// Constant + PerLane * lane + a weighted sum of IR values. A value is a vector
/// where the expression is not affine in the lane.
struct Linear {
  llvm::SmallVector<std::pair<llvm::Value *, int64_t>, 3> Terms;
  int64_t Constant = 0, PerLane = 0;

  static Linear of(llvm::Value *V);
  Linear &add(const Linear &Other, int64_t Scale = 1);
  bool isIrregular() const;
  bool isUniform() const { return PerLane == 0 && !isIrregular(); }
  bool hasSameTerms(const Linear &Other) const;
  bool operator==(const Linear &Other) const {
    return Constant == Other.Constant && PerLane == Other.PerLane &&
           hasSameTerms(Other);
  }
};

/// One vector of one jammed row.
struct Member {
  unsigned Row = 0, Vector = 0;
};

/// The iterations that run together at the current point.
struct Gang {
  /// Offsets from the jammed loop's iterator.
  llvm::SmallVector<unsigned, 8> Rows = {0};
  unsigned Lanes = 1;
  /// One per vector; null if all its lanes are active. At least one lane of the
  /// gang always is.
  llvm::SmallVector<llvm::Value *, 4> Masks = {nullptr};
  std::string JamIterator, LanesIterator;
  /// Whether lanes whose loops differ in length had better run in turn.
  bool AvoidsMasks = false;

  llvm::SmallVector<Member, 32> members() const;
};

class Evaluator {
public:
  enum Variation : uint8_t { ByRow = 1, ByLane = 2 };

  explicit Evaluator(llvm::IRBuilderBase &B) : B(B) {}

  /// A gang loop's iterator is bound to the value of its first member.
  void bind(llvm::StringRef Name, llvm::Value *V) { Names[Name] = {V, {}}; }
  void alias(llvm::StringRef Name, const isl::ast_expr &Expr) {
    Names[Name] = {nullptr, Expr};
  }
  llvm::Value *valueOf(llvm::StringRef Name) const { return Names.at(Name).V; }

  Linear evaluate(const isl::ast_expr &Expr, Member Of = {});
  /// An i64 or an i1, or a vector of them if it differs between the lanes.
  llvm::Value *emit(const isl::ast_expr &Expr, Member Of = {});
  llvm::Value *emit(const Linear &Form);

  /// A value that \p Expr does not exceed in any member of the gang, or, unless
  /// \p IsUpper, that it does not fall below.
  llvm::Value *emitBound(const isl::ast_expr &Expr, bool IsUpper);
  /// An i1 that is true only if \p Test holds for every member.
  llvm::Value *emitAllHold(const isl::ast_expr &Test);

  /// A union of Variation bits.
  unsigned variationOf(const isl::ast_expr &Expr) const;
  bool mentions(const isl::ast_expr &Expr, llvm::StringRef Name) const;

  /// Makes \p V a vector of the gang's lanes, if it is not one yet.
  llvm::Value *splat(llvm::Value *V);
  /// Splats the scalars among \p Values if any is a vector.
  void unify(llvm::MutableArrayRef<llvm::Value *> Values);
  /// The conjunction of two masks, either of which may be null.
  llvm::Value *both(llvm::Value *First, llvm::Value *Second);

  /// Call whenever earlier values may stop dominating the insertion point.
  void forget() { Known.clear(); }

  Gang Current;

private:
  struct Binding {
    llvm::Value *V = nullptr;
    isl::ast_expr Alias;
  };
  struct Application {
    isl_ast_expr_op_type Op;
    llvm::SmallVector<Linear, 2> Operands;
    llvm::Value *Result;
  };

  Linear apply(isl_ast_expr_op_type Op, llvm::ArrayRef<Linear> Operands);

  llvm::IRBuilderBase &B;
  llvm::StringMap<Binding> Names;
  std::vector<Application> Known;
};

std::string nameOf(const isl::ast_expr &Id);
llvm::SmallVector<isl::ast_expr, 4> operandsOf(const isl::ast_expr &Expr);

} // namespace isochron

#endif
