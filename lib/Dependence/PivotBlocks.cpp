#include "isochron/Dependence/PivotBlocks.h"
#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Cells.h"
#include "isochron/Model/Instances.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long BlockingOperations = 1'000'000;
/// Blocking makes up to seven statements of one.
constexpr unsigned MostStatements = 8;
constexpr long BlockLength = 32;
/// Narrower elements fill so few vectors that the columns inside a block would
/// take longer than all the others.
constexpr unsigned NarrowestColumnBits = 32;

/// A loop over the rows of an array, inside a loop over pivots. Rows may run
/// along any dimension.
struct Sweep {
  /// One of its statements.
  Statement Member;
  /// The depths of the two loops.
  unsigned PivotLevel, RowLevel;
  unsigned Array;
  /// The subscript that selects a row.
  unsigned Dim;

  bool sharesLoops(const Statement &S, unsigned Count) const {
    return countSharedLoops(S, Member) >= Count;
  }
  bool holds(const Statement &S) const { return sharesLoops(S, RowLevel + 1); }
};

/// What replaces a sweep, in order.
enum Stage : uint8_t { CopyBefore, Above, Block, CopyAfter, Below };

} // namespace

static bool selectsRow(const Statement &S, const Access &A, unsigned Dim,
                       unsigned Level) {
  return S.Domain.is_subset(A.Subscripts[Dim].eq_set(iteratorOf(S, Level)))
      .is_true();
}

/// Whether loop \p High of \p S ever is more than a block ahead of loop \p Low.
static bool getsFarAhead(const Statement &S, unsigned High, unsigned Low) {
  isl::set Far =
      iteratorOf(S, Low).add_constant(BlockLength).lt_set(iteratorOf(S, High));
  return S.Domain.intersect(Far).is_empty().is_false();
}

/// Whether \p W writes only its current row, on both sides of the pivot, and
/// reads only that row and, unconditionally, the pivot's.
static bool canBlock(const Model &M, const Sweep &W) {
  bool WritesAbove = false, WritesBelow = false;
  for (const Statement &S : M.Statements)
    for (auto [Which, A] : enumerate(S.Accesses)) {
      if (A.Array != W.Array || !W.holds(S))
        continue;
      if (S.Body[S.placeOf(Which)].Offset)
        return false;
      if (!selectsRow(S, A, W.Dim, W.RowLevel)) {
        if (A.IsWrite || !isAlwaysTouched(S, Which) ||
            !selectsRow(S, A, W.Dim, W.PivotLevel))
          return false;
      } else if (A.IsWrite) {
        WritesAbove |= getsFarAhead(S, W.PivotLevel, W.RowLevel);
        WritesBelow |= getsFarAhead(S, W.RowLevel, W.PivotLevel);
      }
    }
  return WritesAbove && WritesBelow;
}

/// The sweep that loop \p RowLevel of \p S makes, if it makes one.
static std::optional<Sweep> findSweep(const Model &M, const Statement &S,
                                      unsigned PivotLevel, unsigned RowLevel) {
  for (const Access &A : S.Accesses) {
    auto WritesIt = [&](const Access &Other) {
      return Other.IsWrite && Other.Array == A.Array;
    };
    if (A.IsWrite || M.Arrays[A.Array].IsTemporary ||
        none_of(S.Accesses, WritesIt))
      continue;
    for (unsigned Dim = 0; Dim < A.Subscripts.size(); ++Dim)
      if (selectsRow(S, A, Dim, PivotLevel))
        if (Sweep W{S, PivotLevel, RowLevel, A.Array, Dim}; canBlock(M, W))
          return W;
  }
  return std::nullopt;
}

/// Only a row with a loop of its own repays its copy.
static std::optional<Sweep> findOuterSweep(const Model &M) {
  for (const Statement &S : M.Statements)
    for (unsigned Level = 0; Level + 2 < S.depth(); ++Level)
      if (std::optional<Sweep> W = findSweep(M, S, Level, Level + 1))
        return W;
  return std::nullopt;
}

/// The first pivot of the block, which the loop around \p PivotLevel counts.
static isl::aff blockStart(const Statement &S, unsigned PivotLevel) {
  return iteratorOf(S, PivotLevel - 1).scale(BlockLength);
}

/// The instances of \p S for which loop \p Level is in \p Part.
static isl::set instancesIn(const Statement &S, unsigned PivotLevel,
                            unsigned Level, Stage Part) {
  isl::aff Start = blockStart(S, PivotLevel), Row = iteratorOf(S, Level);
  isl::aff End = Start.add_constant(BlockLength);
  return S.Domain
      .intersect(Part == Above   ? Row.lt_set(Start)
                 : Part == Below ? Row.ge_set(End)
                                 : Row.ge_set(Start).intersect(Row.lt_set(End)))
      .coalesce();
}

/// Puts a loop over blocks around the loop at \p Level.
static Statement countBlocks(const Statement &S, unsigned Level) {
  isl::set Domain = S.Domain.insert_dims(isl::dim::set, Level, 1);
  Statement Inside =
      reindex(S, S.Name, Domain,
              isl::manage(isl_multi_aff_project_out_map(
                  Domain.get_space().release(), isl_dim_set, Level, 1)));
  Inside.Iterators.insert(Inside.Iterators.begin() + Level,
                          S.Iterators[Level] + "_block");
  Inside.Position.insert(Inside.Position.begin() + Level + 1, 0);
  return restrictTo(Inside, S.Name,
                    instancesIn(Inside, Level + 1, Level + 1, Block));
}

static Access accessTo(const Model &M, unsigned Array, const Statement &S,
                       ArrayRef<isl::pw_aff> Subscripts) {
  Access A{Array};
  A.Relation = cellsAt(S.Domain, Subscripts, M.Arrays[Array].Name);
  append_range(A.Subscripts, Subscripts);
  return A;
}

/// \p A, an access of \p S to the pivot row, redirected to the newest array.
static Access toCopy(const Model &M, const Sweep &W, const Statement &S,
                     Access A) {
  A.Subscripts.erase(A.Subscripts.begin() + W.Dim);
  A.Subscripts.insert(
      A.Subscripts.begin(),
      iteratorOf(S, W.PivotLevel).sub(blockStart(S, W.PivotLevel)));
  return accessTo(M, M.Arrays.size() - 1, S, A.Subscripts);
}

/// The statement that fills the newest array, just before the sweep of
/// \p Reader. \p Needed has the loops around the sweep, then a cell.
static Statement makeCopy(const Model &M, const Sweep &W,
                          const Statement &Reader, const isl::set &Needed) {
  const Array &Copies = M.Arrays.back();
  Statement Copy{"copy_" + Copies.Name, {}, Reader.Iterators, Reader.Position};
  Copy.Line = Reader.Line;
  Copy.Domain = Needed.project_out(isl::dim::set, W.RowLevel + W.Dim, 1)
                    .coalesce()
                    .set_tuple_id(Copy.Name);
  Copy.Iterators.resize(W.RowLevel);
  for (unsigned Dim = 1; Dim < Copies.Rank; ++Dim)
    Copy.Iterators.push_back("cell" + std::to_string(Dim));
  Copy.Position.resize(W.RowLevel + 1);
  --Copy.Position.back();
  Copy.Position.resize(Copy.depth() + 1);

  SmallVector<isl::pw_aff> Cell;
  for (unsigned Level = W.RowLevel; Level < Copy.depth(); ++Level)
    Cell.push_back(iteratorOf(Copy, Level));
  Cell.insert(Cell.begin() + W.Dim, iteratorOf(Copy, W.PivotLevel));
  Access Read = accessTo(M, W.Array, Copy, Cell);
  Copy.Accesses = {Read, toCopy(M, W, Copy, Read)};
  Copy.Accesses.back().IsWrite = true;
  Copy.Body = {{Operation::Load, 0, Copies.Element},
               {Operation::Store, 1, Copies.Element, {0}}};
  return Copy;
}

/// Has \p Readers read a copy of each pivot row, and adds what makes it.
static void copyPivotRows(Model &M, const Sweep &W,
                          std::vector<Statement> &Readers) {
  isl::set Needed;
  for (Statement &S : Readers)
    for (Access &A : S.Accesses) {
      if (A.Array != W.Array || !selectsRow(S, A, W.Dim, W.PivotLevel))
        continue;
      if (Needed.is_null()) {
        Array Of = M.Arrays[W.Array];
        M.Arrays.push_back({Of.Name + "_for_" + S.Name, Of.Rank, Of.Element,
                            /*IsTemporary=*/true});
      }
      isl::set Cells = A.Relation.wrap().flatten().project_out(
          isl::dim::set, W.RowLevel, S.depth() - W.RowLevel);
      Needed = Needed.is_null() ? Cells : Needed.unite(Cells);
      A = toCopy(M, W, S, A);
    }
  if (!Needed.is_null())
    Readers.push_back(makeCopy(M, W, Readers.front(), Needed));
}

/// Replaces \p W, whose pivots come in blocks, by its stages.
static void splitSweep(Model &M, const Sweep &W) {
  std::vector<Statement> Result;
  for (Statement S : M.Statements) {
    if (W.sharesLoops(S, W.RowLevel) &&
        S.Position[W.RowLevel] > W.Member.Position[W.RowLevel])
      S.Position[W.RowLevel] += Below;
    if (!W.holds(S))
      Result.push_back(std::move(S));
  }
  for (auto [Part, Suffix] :
       {std::pair(Above, "_before"), std::pair(Block, "_in"),
        std::pair(Below, "_after")}) {
    std::vector<Statement> Parts;
    for (const Statement &S : M.Statements) {
      if (!W.holds(S))
        continue;
      isl::set Instances = instancesIn(S, W.PivotLevel, W.RowLevel, Part);
      if (Instances.is_empty().is_true())
        continue;
      Parts.push_back(restrictTo(S, S.Name + Suffix, Instances));
      Parts.back().Position[W.RowLevel] += Part;
    }
    if (Part != Block)
      copyPivotRows(M, W, Parts);
    append_range(Result, Parts);
  }
  sort(Result, [](const Statement &L, const Statement &R) {
    return L.Position < R.Position;
  });
  M.Statements = std::move(Result);
}

static void block(Model &M, Sweep W) {
  unsigned FirstCopy = M.Arrays.size();
  for (Statement &S : M.Statements)
    if (W.sharesLoops(S, W.PivotLevel + 1))
      S = countBlocks(S, W.PivotLevel);
  W.Member = countBlocks(W.Member, W.PivotLevel);
  ++W.PivotLevel;
  ++W.RowLevel;
  splitSweep(M, W);

  // The rows outside the block may in turn sweep past a pivot column.
  auto ReadsCopy = [&](const Access &A) {
    return !A.IsWrite && A.Array >= FirstCopy;
  };
  for (unsigned Which = 0; Which < M.Statements.size(); ++Which) {
    const Statement &S = M.Statements[Which];
    if (S.depth() > W.RowLevel + 1 && any_of(S.Accesses, ReadsCopy) &&
        M.Arrays[W.Array].Element.Bits >= NarrowestColumnBits)
      if (std::optional<Sweep> Inner =
              findSweep(M, S, W.PivotLevel, W.RowLevel + 1))
        splitSweep(M, *Inner);
  }
}

void isochron::blockPivots(Model &M) {
  if (M.Statements.size() > MostStatements)
    return;
  Budget Work(M.Context.ctx(), BlockingOperations);
  std::optional<Sweep> W = findOuterSweep(M);
  if (!W)
    return;
  Model Blocked = M;
  block(Blocked, *W);
  if (!Work.failed())
    M = std::move(Blocked);
}
