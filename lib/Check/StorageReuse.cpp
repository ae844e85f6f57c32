#include "isochron/Check/StorageReuse.h"
#include "isochron/Model/Cells.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

std::vector<unsigned> isochron::findPhaseOfEach(const Model &M,
                                                ArrayRef<PhaseSite> Phases) {
  std::vector<unsigned> PhaseOf(M.Statements.size());
  for (auto [Position, Site] : enumerate(Phases))
    for (unsigned S : Site.Node->Statements)
      PhaseOf[S] = Position;
  return PhaseOf;
}

/// The cells of \p Array that \p S writes, or touches at all, whatever their
/// subscripts in \p Dropped. Null if there are none.
static isl::map cellsOf(const Statement &S, unsigned Array, bool OnlyWrites,
                        ArrayRef<unsigned> Dropped) {
  isl::map Cells;
  for (const Access &A : S.Accesses)
    if (A.Array == Array && (A.IsWrite || !OnlyWrites))
      Cells = Cells.is_null() ? A.Relation : Cells.unite(A.Relation);
  for (unsigned Dim : Dropped)
    Cells =
        isl::manage(isl_map_eliminate(Cells.release(), isl_dim_out, Dim, 1));
  return Cells;
}

static void addReuse(const Model &M, unsigned Array, ArrayRef<unsigned> Users,
                     const PhaseSite &First, std::vector<Dependence> &Found) {
  auto Follows = [&](const Row &R) -> std::optional<unsigned> {
    if (!all_of(Users, [&](unsigned S) { return R.count(S); }))
      return std::nullopt;
    return findDimensionFollowing(M, Array, Users, R);
  };
  if (includes(First.Node->Statements, Users) && all_of(First.Outer, Follows) &&
      all_of(First.Node->Rows, Follows))
    return;
  SmallVector<unsigned> Dropped;
  for (const Row &R : First.Outer)
    if (std::optional<unsigned> Dim = Follows(R))
      Dropped.push_back(*Dim);
  if (Dropped.empty())
    return;
  for (unsigned Writer : Users) {
    const Statement &S = M.Statements[Writer];
    if (none_of(S.Accesses,
                [&](const Access &A) { return A.Array == Array && A.IsWrite; }))
      continue;
    isl::map Written = cellsOf(S, Array, true, Dropped);
    for (unsigned User : Users)
      Found.push_back(
          {Writer, User, 0, 0, Dependence::Output, 0, true,
           Written.apply_range(
               cellsOf(M.Statements[User], Array, false, Dropped).reverse())});
  }
}

std::vector<Dependence> isochron::findStorageReuse(const Model &M,
                                                   ArrayRef<PhaseSite> Phases) {
  std::vector<unsigned> PhaseOf = findPhaseOfEach(M, Phases);
  std::vector<Dependence> Found;
  for (auto [Which, A] : enumerate(M.Arrays))
    if (A.IsTemporary)
      if (std::vector<unsigned> Users = findUsers(M, Which); !Users.empty())
        addReuse(M, Which, Users, Phases[PhaseOf[Users.front()]], Found);
  return Found;
}
