/// \file
/// What the model may assume once the guards have passed.
#include "Guards.h"
#include "isochron/Isl/Constraints.h"
#include "isochron/Support/Refusal.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace isochron;
using namespace isochron::lift;

/// A bound beyond this comes from a type, and tells the later phases nothing.
constexpr long MaxContextConstant = 1 << 24;

static bool requireCondition(const Condition &C, const BasicBlock *BB,
                             const NestFacts &Facts) {
  if (Facts.Values.isAffine(C)) {
    Facts.Isl.exclude(
        Facts.Isl.domain(BB).subtract(Facts.Isl.set(C, Facts.Isl.depth(BB))));
    return true;
  }
  if (C.Kind == Condition::And)
    return requireCondition(*C.Left, BB, Facts) &&
           requireCondition(*C.Right, BB, Facts);
  if (C.Kind == Condition::NonNegative)
    Facts.Isl.require({{C.Tested, 63, /*IsSigned=*/false}}, BB);
  return C.Kind == Condition::NonNegative;
}

Error lift::requireChecks(const NestFacts &Facts) {
  for (BasicBlock *BB : Facts.Nest.Order)
    for (Instruction &I : *BB) {
      if (!isa<AssumeInst>(I))
        continue;
      Test T = Facts.Values.test(I.getOperand(0));
      if (!T.Holds || !requireCondition(*T.Holds, BB, Facts))
        return refuseAt(I, "it can stop the program or throw, on a condition "
                           "that cannot be tested beforehand");
      Facts.Isl.require(T.Needs, BB);
    }
  return Error::success();
}

Expected<isl::set> lift::findContext(Spaces &Isl, ArrayRef<Segment> Segments) {
  std::map<unsigned, SmallSetVector<const BasicBlock *, 4>, std::greater<>>
      ByDepth;
  for (const Segment &S : Segments)
    ByDepth[Isl.depth(S.First->getParent())].insert(S.First->getParent());
  isl::set Bounds = Isl.parameterBounds();
  isl::set Busy = isl::set::empty(Bounds.get_space());
  for (const auto &[Depth, Blocks] : ByDepth)
    if (Depth > 0 && Busy.is_empty().is_true())
      for (const BasicBlock *BB : Blocks)
        Busy = Busy.unite(Isl.domain(BB).params()).coalesce();
  if (Busy.is_empty().is_true())
    return refuse("its loops write nothing");

  isl::set Context = smallHull(Busy, MaxContextConstant);
  // Not the context: an idle nest's outer loops may be very long once
  // reordered.
  std::vector<isl::set> Relevant{isl::set(plainHull(Busy)).complement()};
  for (const isl::set &Wrong : Isl.Exclusions) {
    // An exclusion that the context covers still protects hoisted loads.
    if (none_of(Relevant, [&](const isl::set &Other) {
          return &Other != Relevant.data() && Wrong.is_subset(Other).is_true();
        }))
      Relevant.push_back(Wrong);
    isl::set Right = Context.intersect(Bounds).subtract(Wrong);
    if (Right.is_empty().is_true())
      return refuse("a counter or a subscript always wraps round, or a check "
                    "always fails");
    Context =
        Context.intersect(smallHull(Right.gist(Bounds), MaxContextConstant));
  }
  Isl.Exclusions = std::move(Relevant);
  return Context.remove_redundancies();
}
