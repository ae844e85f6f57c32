#include "isochron/Dependence/InPlace.h"
#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Cells.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

constexpr unsigned long InPlaceOperations = 1'000'000;

/// \p Home, an access of \p Last, as \p S makes it in the same iteration of the
/// loops around \p Last.
static Access seenFrom(const Statement &S, const Statement &Last, Access Home) {
  isl::multi_aff Outer =
      isl::manage(isl_multi_aff_project_out_map(S.Domain.get_space().release(),
                                                isl_dim_set, Last.depth(),
                                                S.depth() - Last.depth()))
          .set_range_tuple(Last.Name);
  Home.Relation =
      Home.Relation.preimage_domain(Outer).intersect_domain(S.Domain);
  for (isl::pw_aff &Subscript : Home.Subscripts)
    Subscript = Subscript.pullback(Outer);
  return Home;
}

/// Whether each iteration of the loops around \p Last has one cell of \p Sum.
static bool hasCellPerIteration(const Model &M, unsigned Sum,
                                ArrayRef<unsigned> Users) {
  const Statement &Last = M.Statements[Users.back()];
  if (M.Arrays[Sum].Rank != Last.depth() || any_of(Users, [&](unsigned S) {
        return countSharedLoops(M.Statements[S], Last) != Last.depth();
      }))
    return false;
  for (unsigned Level = 0; Level < Last.depth(); ++Level) {
    Row Loop;
    for (unsigned S : Users)
      Loop[S] = AffineForm::iterator(Level, M.Statements[S].depth());
    if (!findDimensionFollowing(M, Sum, Users, Loop))
      return false;
  }
  return true;
}

/// Whether the cell that \p Store of the last user writes is free from the
/// first store to \p Sum until then, and \p Sum is not needed afterwards.
static bool isFreeFor(const Model &M, unsigned Sum, ArrayRef<unsigned> Users,
                      const Operation &Store) {
  const Statement &Last = M.Statements[Users.back()];
  bool IsLive = false, IsStored = false;
  for (unsigned Which = Users.front(); Which <= Users.back(); ++Which) {
    const Statement &S = M.Statements[Which];
    Access Home = seenFrom(S, Last, Last.Accesses[Store.Ref]);
    if (is_contained(Users, Which) &&
        !S.Domain.is_subset(Home.Relation.domain()).is_true())
      return false;
    // In a loop of its own, a statement follows its earlier instances.
    IsLive |= S.depth() > Last.depth();
    for (const Operation &Op : S.Body) {
      if (!Op.isAccess())
        continue;
      const Access &A = S.Accesses[Op.Ref];
      if (A.Array == Sum && IsStored)
        return false;
      IsStored |= &Op == &Store;
      if (A.Array == Home.Array && IsLive && !IsStored &&
          (Op.Offset ||
           !A.Relation.intersect(Home.Relation).is_empty().is_true()))
        return false;
      IsLive |= A.Array == Sum;
    }
  }
  return true;
}

/// The store of the last user whose cell can hold \p Sum; null if none can.
static const Operation *findHome(const Model &M, unsigned Sum,
                                 ArrayRef<unsigned> Users) {
  const Statement &Last = M.Statements[Users.back()];
  auto IsReadInLoop = [&](unsigned Array) {
    return any_of(findUsers(M, Array), [&](unsigned S) {
      return is_contained(Users, S) && M.Statements[S].depth() > Last.depth();
    });
  };
  ValueType Type = M.Arrays[Sum].Element;
  for (const Operation &Op : Last.Body) {
    if (Op.Kind != Operation::Store)
      continue;
    const Access &A = Last.Accesses[Op.Ref];
    const Array &Of = M.Arrays[A.Array];
    if (!A.IsUncertain && !Of.IsTemporary && Of.Element.Kind == Type.Kind &&
        Of.Element.Bits == Type.Bits && Of.Rank != 0 && Last.depth() != 0 &&
        iteratorsOf(A.Subscripts.back()) == 1U << (Last.depth() - 1) &&
        IsReadInLoop(A.Array) && hasCellPerIteration(M, Sum, Users) &&
        isFreeFor(M, Sum, Users, Op))
      return &Op;
  }
  return nullptr;
}

static bool copiesToItself(const Statement &S) {
  return S.Body.size() == 2 && S.Accesses.size() == 2 &&
         S.Body.front().Kind == Operation::Load &&
         S.Body.back().Kind == Operation::Store && findSameCell(S, 1) == 0;
}

void isochron::accumulateInPlace(Model &M) {
  Budget Work(M.Context.ctx(), InPlaceOperations);
  for (unsigned Sum = 0; Sum < M.Arrays.size(); ++Sum) {
    if (!M.Arrays[Sum].IsTemporary || M.Arrays[Sum].Rank == 0)
      continue;
    std::vector<unsigned> Users = findUsers(M, Sum);
    const Operation *Store = Users.empty() ? nullptr : findHome(M, Sum, Users);
    if (!Store)
      continue;
    const Statement &Last = M.Statements[Users.back()];
    std::vector<Statement> Changed = M.Statements;
    for (unsigned S : Users)
      for (Access &A : Changed[S].Accesses)
        if (A.Array == Sum) {
          Access Home = seenFrom(Changed[S], Last, Last.Accesses[Store->Ref]);
          A = {Home.Array, A.IsWrite, A.IsUncertain, Home.Relation,
               Home.Subscripts};
        }
    erase_if(Changed, copiesToItself);
    if (Work.failed())
      return;
    M.Statements = std::move(Changed);
  }
}
