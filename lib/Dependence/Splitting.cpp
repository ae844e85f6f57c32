#include "isochron/Dependence/Splitting.h"
#include "isochron/Isl/Constraints.h"
#include "isochron/Model/Instances.h"
#include "llvm/ADT/STLExtras.h"
#include "isl/constraint.h"

using namespace isochron;
using namespace llvm;

namespace {
constexpr unsigned long SplittingOperations = 500'000;
/// Each pivot triples a statement.
constexpr unsigned MostPivots = 2, MostStatements = 24;
} // namespace

/// A form that is zero at every source of \p D, and that moves with the loop
/// that carries it; null if there is none.
static isl::aff findPivot(const Dependence &D) {
  isl::aff Pivot;
  isl::basic_set Hull = isl::manage(isl_basic_set_remove_divs(
      isl_set_affine_hull(D.Relation.domain().release())));
  for (const isl::constraint &Equality : constraintsOf(Hull))
    if (involves(Equality, D.Level))
      Pivot = isl::manage(isl_constraint_get_aff(Equality.get()));
  return Pivot;
}

/// Cuts each of \p Parts at \p Pivot, if all have instances on both sides.
static void cutAt(std::vector<isl::set> &Parts, const isl::aff &Pivot) {
  isl::aff Zero = Pivot.sub(Pivot);
  std::vector<isl::set> Smaller;
  for (const isl::set &Part : Parts)
    for (const isl::set &Side :
         {Pivot.lt_set(Zero), Pivot.eq_set(Zero), Pivot.gt_set(Zero)}) {
      Smaller.push_back(Part.intersect(Side));
      if (!Smaller.back().is_empty().is_false())
        return;
    }
  Parts = std::move(Smaller);
}

bool isochron::splitAtPivots(Model &M, ArrayRef<Dependence> Deps) {
  if (M.Statements.size() > MostStatements)
    return false;
  Budget Work(M.Context.ctx(), SplittingOperations);
  std::vector<Statement> Result;
  for (auto [Which, S] : enumerate(M.Statements)) {
    std::vector<isl::set> Parts = {S.Domain};
    unsigned Pivots = 0;
    for (const Dependence &D : Deps) {
      if (D.Source != Which || D.Sink != Which || D.Kind != Dependence::Flow ||
          D.IsReorderable || D.Level == 0 || Pivots == MostPivots)
        continue;
      size_t Before = Parts.size();
      if (isl::aff Pivot = findPivot(D); !Pivot.is_null())
        cutAt(Parts, Pivot);
      Pivots += Parts.size() > Before;
    }
    for (auto [Number, Part] : enumerate(Parts))
      Result.push_back(
          Pivots == 0
              ? S
              : restrictTo(S, S.Name + "_" + std::to_string(Number), Part));
  }
  if (Work.failed() || Result.size() == M.Statements.size())
    return false;
  M.Statements = std::move(Result);
  return true;
}
