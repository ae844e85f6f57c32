#include "isochron/Model/Untile.h"
#include "isochron/Model/Cells.h"
#include "isochron/Model/Instances.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

constexpr unsigned long UntilingOperations = 1'000'000;
constexpr unsigned MostStatements = 32;

/// Removes the dimension of temporary \p Array that follows \p Counter, if the
/// others tell its cells apart.
static void dropDimension(Model &M, unsigned Array, const Row &Counter) {
  std::vector<unsigned> Users = findUsers(M, Array);
  if (Users.empty() ||
      !all_of(Users, [&](unsigned S) { return Counter.count(S); }))
    return;
  std::optional<unsigned> Dim =
      findDimensionFollowing(M, Array, Users, Counter);
  if (!Dim)
    return;
  SmallVector<Access *> All;
  isl::set Cells;
  for (unsigned S : Users)
    for (Access &A : M.Statements[S].Accesses)
      if (A.Array == Array) {
        Cells =
            All.empty() ? A.Relation.range() : Cells.unite(A.Relation.range());
        All.push_back(&A);
      }
  if (!isDetermined(Cells, *Dim))
    return;
  --M.Arrays[Array].Rank;
  for (Access *A : All) {
    A->Subscripts.erase(A->Subscripts.begin() + *Dim);
    A->Relation = A->Relation.project_out(isl::dim::out, *Dim, 1)
                      .set_range_tuple(M.Arrays[Array].Name);
  }
}

/// Removes iterator \p Level from \p S; fails if anything but the bounds uses
/// it.
static bool dropIterator(Statement &S, unsigned Level) {
  bool IsUnused = true;
  auto Drop = [&](isl::pw_aff &Function) {
    IsUnused &= !isPiecewise(Function) && !(iteratorsOf(Function) >> Level & 1);
    Function = isl::manage(isl_aff_set_tuple_id(
        isl_aff_drop_dims(findMainPiece(Function).second.release(), isl_dim_in,
                          Level, 1),
        isl_dim_in, S.Domain.get_tuple_id().release()));
  };
  for (Access &A : S.Accesses) {
    for_each(A.Subscripts, Drop);
    A.Relation =
        A.Relation.project_out(isl::dim::in, Level, 1).set_domain_tuple(S.Name);
  }
  for_each(S.Indices, Drop);
  S.Domain = S.Domain.project_out(isl::dim::set, Level, 1).set_tuple_id(S.Name);
  S.Iterators.erase(S.Iterators.begin() + Level);
  return IsUnused;
}

/// Moves the body of the loop at \p Loop into the body around it.
static void dropPlace(Model &M, ArrayRef<int> Loop) {
  unsigned Level = Loop.size() - 1;
  auto IsBeside = [&](const Statement &S) {
    return ArrayRef(S.Position).take_front(Level) == Loop.drop_back() &&
           S.Position.size() > Level;
  };
  int Last = 0;
  for (Statement &S : make_filter_range(M.Statements, IsBeside))
    if (S.Position[Level] == Loop.back()) {
      Last = std::max(Last, S.Position[Level + 1]);
      S.Position[Level] += S.Position[Level + 1];
      S.Position.erase(S.Position.begin() + Level + 1);
    } else if (S.Position[Level] > Loop.back()) {
      S.Position[Level] += Last;
    }
}

/// Removes loop \p Level around statement \p Member, if it only counts blocks.
static bool dropLoop(UntiledModel &Whole, unsigned Member, unsigned Level) {
  SmallVector<int> Loop(
      ArrayRef(Whole.M.Statements[Member].Position).take_front(Level + 1));
  Row Counter;
  for (auto [Which, S] : enumerate(Whole.M.Statements))
    if (S.depth() > Level &&
        ArrayRef(S.Position).take_front(Level + 1) == ArrayRef(Loop)) {
      if (!countsBlocks(S.Domain, Level))
        return false;
      Counter[Which] = AffineForm::iterator(Level, S.depth());
    }
  UntiledModel Result = Whole;
  for (auto [Which, A] : enumerate(Result.M.Arrays))
    if (A.IsTemporary)
      dropDimension(Result.M, Which, Counter);
  for (unsigned S : make_first_range(Counter)) {
    if (!dropIterator(Result.M.Statements[S], Level))
      return false;
    Result.Times[S] = Result.Times[S].project_out(isl::dim::out, Level, 1);
  }
  dropPlace(Result.M, Loop);
  Whole = std::move(Result);
  return true;
}

/// Puts the places of \p S between its iterators, and pads to \p Depth loops.
static isl::map interleavePlaces(isl::map Iterators, const Statement &S,
                                 unsigned Depth) {
  isl_map *Times = isl_map_reset_tuple_id(Iterators.release(), isl_dim_out);
  for (unsigned Dim = 0; Dim <= 2 * Depth; ++Dim) {
    bool IsUsed = Dim <= 2 * S.depth();
    if (!IsUsed || Dim % 2 == 0)
      Times =
          isl_map_fix_si(isl_map_insert_dims(Times, isl_dim_out, Dim, 1),
                         isl_dim_out, Dim, IsUsed ? S.Position[Dim / 2] : 0);
  }
  return isl::manage(Times);
}

std::optional<UntiledModel> isochron::untile(const Model &M) {
  if (M.Statements.size() > MostStatements)
    return std::nullopt;
  Budget Work(M.Context.ctx(), UntilingOperations);
  UntiledModel Result{M};
  for (const Statement &S : M.Statements)
    Result.Times.push_back(S.Domain.identity());
  bool HasChanged = false;
  unsigned Depth = 0;
  for (unsigned S = 0; S < M.Statements.size(); ++S) {
    for (unsigned Level = Result.M.Statements[S].depth(); Level-- > 0;)
      HasChanged |= dropLoop(Result, S, Level);
    Depth = std::max(Depth, M.Statements[S].depth());
  }
  if (!HasChanged)
    return std::nullopt;
  for (auto [Times, S] : zip(Result.Times, Result.M.Statements))
    Times = interleavePlaces(Times, S, Depth);
  if (Work.failed())
    return std::nullopt;
  return Result;
}
