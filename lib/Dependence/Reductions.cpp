#include "isochron/Dependence/Reductions.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

bool touchSameCell(const Statement &S, const Operation &Load,
                   const Operation &Store) {
  const Access &Read = S.Accesses[Load.Ref], &Write = S.Accesses[Store.Ref];
  if (Read.Array != Write.Array || Load.Offset != Store.Offset)
    return false;
  if (!Store.Offset && (Read.IsUncertain || Write.IsUncertain))
    return false;
  return equal(Read.Subscripts, Write.Subscripts,
               [](const isl::pw_aff &A, const isl::pw_aff &B) {
                 return isl_pw_aff_is_equal(A.get(), B.get()) == isl_bool_true;
               });
}

/// Searches the tree of \p Combines operations under \p Store for a load of the
/// stored cell.
const Operation *findUpdatedLoad(const Statement &S, const Operation &Store,
                                 Operation::Combiner Combines,
                                 ArrayRef<unsigned> Uses) {
  SmallVector<unsigned> Pending = {Store.Operands[0]};
  while (!Pending.empty()) {
    unsigned Position = Pending.pop_back_val();
    const Operation &Op = S.Body[Position];
    if (Uses[Position] != 1 || Op.Predicate)
      continue;
    if (Op.Kind == Operation::Load && touchSameCell(S, Op, Store))
      return &Op;
    if (Op.Combines == Combines && Op.Operands.size() == 2)
      append_range(Pending, Op.Operands);
  }
  return nullptr;
}

} // namespace

std::vector<Operation::Combiner> isochron::findReductions(const Statement &S) {
  std::vector<unsigned> Uses(S.Body.size()), Touches(S.Accesses.size());
  for (const Operation &Op : S.Body) {
    for (unsigned Operand : Op.inputs())
      ++Uses[Operand];
    if (Op.Kind == Operation::Load || Op.Kind == Operation::Store)
      ++Touches[Op.Ref];
  }

  std::vector<Operation::Combiner> Result(S.Accesses.size(), Operation::None);
  for (const Operation &Store : S.Body) {
    if (Store.Kind != Operation::Store || Store.Predicate)
      continue;
    Operation::Combiner Combines = S.Body[Store.Operands[0]].Combines;
    if (Combines == Operation::None)
      continue;
    const Operation *Load = findUpdatedLoad(S, Store, Combines, Uses);
    if (Load && Touches[Load->Ref] == 1 && Touches[Store.Ref] == 1)
      Result[Load->Ref] = Result[Store.Ref] = Combines;
  }
  return Result;
}
