#include "isochron/Dependence/Storage.h"
#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Instances.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long StorageOperations = 4'000'000;

/// A loop, by the start of the Position of the statements in it. Its length is
/// the number of iterators that name one of its iterations.
using LoopPlace = SmallVector<int, 4>;

bool isInside(const Statement &S, ArrayRef<int> Loop) {
  return S.depth() >= Loop.size() &&
         ArrayRef(S.Position).take_front(Loop.size()) == Loop;
}

struct Use {
  const Statement *Owner;
  const Access *Cells;
  /// Orders the accesses of one instance.
  unsigned Step;
  bool HasOffset;
};

std::vector<Use> findUses(const Model &M, unsigned Array, ArrayRef<int> Loop) {
  std::vector<Use> Uses;
  for (const Statement &S : M.Statements) {
    if (!isInside(S, Loop))
      continue;
    for (auto [Step, Op] : enumerate(S.Body))
      if (Op.isAccess() && S.Accesses[Op.Ref].Array == Array)
        Uses.push_back(
            {&S, &S.Accesses[Op.Ref], unsigned(Step), Op.Offset.has_value()});
    if (S.Body.empty())
      for (const Access &A : S.Accesses)
        if (A.Array == Array)
          Uses.push_back({&S, &A, A.IsWrite, false});
  }
  return Uses;
}

bool isCertainWrite(const Use &U) {
  return U.Cells->IsWrite && !U.Cells->IsUncertain;
}

/// Removes from \p Exposed, a part of the relation of \p Read, the cells that
/// \p Write has written since the first \p Depth iterators last changed.
isl::map removeCovered(isl::map Exposed, const Use &Read, const Use &Write,
                       unsigned Depth) {
  const Statement &Reader = *Read.Owner, &Writer = *Write.Owner;
  auto Remove = [&](const isl::map &Earlier) {
    Exposed = Exposed.subtract(Earlier.apply_range(Write.Cells->Relation));
  };
  isl::map Tied =
      isl::map::universe(Reader.Domain.get_space().map_from_domain_and_range(
          Writer.Domain.get_space()));
  unsigned Shared = countSharedLoops(Reader, Writer);
  for (int Level = 0; Level < int(Shared); ++Level) {
    if (Level >= int(Depth))
      Remove(isl::manage(isl_map_order_gt(Tied.copy(), isl_dim_in, Level,
                                          isl_dim_out, Level)));
    Tied = Tied.equate(isl::dim::in, Level, isl::dim::out, Level);
  }
  if (&Reader == &Writer ? Write.Step < Read.Step
                         : Writer.Position[Shared] < Reader.Position[Shared])
    Remove(Tied);
  return Exposed;
}

bool isCovered(const Model &M, const Use &Read, ArrayRef<Use> Uses,
               unsigned Depth) {
  isl::map Exposed = Read.Cells->Relation.intersect_params(M.Context);
  for (const Use &Write : make_filter_range(Uses, isCertainWrite)) {
    Exposed = removeCovered(Exposed, Read, Write, Depth);
    if (Exposed.is_empty().is_true())
      return true;
  }
  return false;
}

/// Maps the first \p Depth iterators to the cells that \p Uses write, or
/// certainly write, for those values.
isl::map findWritten(ArrayRef<Use> Uses, unsigned Depth, bool OnlyCertain) {
  isl::map All;
  for (const Use &U : Uses) {
    if (!U.Cells->IsWrite)
      continue;
    isl::map Cells = isl::manage(isl_map_reset_tuple_id(
        isl_map_project_out(U.Cells->Relation.copy(), isl_dim_in, Depth,
                            U.Owner->depth() - Depth),
        isl_dim_in));
    if (OnlyCertain && U.Cells->IsUncertain)
      Cells = isl::map::empty(Cells.get_space());
    All = All.is_null() ? Cells : All.unite(Cells);
  }
  return All.coalesce();
}

/// Whether two iterations of one run of loop \p Last write one cell.
bool reusesCells(const isl::map &Written, int Last) {
  isl::map Pairs = Written.apply_range(Written.reverse());
  for (int Level = 0; Level < Last; ++Level)
    Pairs = Pairs.equate(isl::dim::in, Level, isl::dim::out, Level);
  return isl::manage(isl_map_order_lt(Pairs.release(), isl_dim_in, Last,
                                      isl_dim_out, Last))
      .is_empty()
      .is_false();
}

bool appearsInSubscript(const Model &M, ArrayRef<int> Loop) {
  for (const Statement &S : M.Statements)
    for (const Access &A : S.Accesses)
      for (const isl::pw_aff &Subscript : A.Subscripts)
        if (isInside(S, Loop) && !M.Arrays[A.Array].IsTemporary &&
            isl_pw_aff_involves_dims(Subscript.gist(S.Domain).get(), isl_dim_in,
                                     Loop.size() - 1, 1) == isl_bool_true)
          return true;
  return false;
}

/// Which loop must reuse an array's cells for copies to be made.
enum class Reuser : uint8_t { Itself, AnOuterLoop };

/// A loop whose iterations can each have their own copy of an array.
struct Region {
  LoopPlace Loop;
  /// Iteration -> cells.
  isl::map Written;
};

std::optional<Region> findRegionAt(const Model &M, unsigned Array,
                                   const LoopPlace &Loop, Reuser By) {
  std::vector<Use> Uses = findUses(M, Array, Loop);
  unsigned Depth = Loop.size();
  if (none_of(Uses, isCertainWrite) ||
      any_of(Uses, [](const Use &U) { return U.HasOffset; }))
    return std::nullopt;
  for (const Use &U : Uses)
    if (!U.Cells->IsWrite && !isCovered(M, U, Uses, Depth))
      return std::nullopt;
  isl::map Written = findWritten(Uses, Depth, false);
  auto Reuses = [&](int Level) { return reusesCells(Written, Level); };
  int Own = int(Depth) - 1;
  if (!(By == Reuser::Itself ? Reuses(Own) : any_of(seq(Own), Reuses)) ||
      (M.Arrays[Array].Rank > 0 && !appearsInSubscript(M, Loop)))
    return std::nullopt;
  // The last value of a cell can be stored only if its writer is known.
  if (!Written.is_subset(findWritten(Uses, Depth, true)).is_true())
    return std::nullopt;
  return Region{Loop, Written};
}

/// Adds the deepest regions at or below \p Loop to \p Found.
void findRegions(const Model &M, unsigned Array, const LoopPlace &Loop,
                 Reuser By, std::vector<Region> &Found) {
  std::map<int, LoopPlace> Inner;
  for (const Use &U : findUses(M, Array, Loop))
    if (U.Cells->IsWrite && U.Owner->depth() > Loop.size())
      Inner[U.Owner->Position[Loop.size()]].assign(
          ArrayRef(U.Owner->Position).take_front(Loop.size() + 1));
  size_t Before = Found.size();
  for (const LoopPlace &Child : make_second_range(Inner))
    findRegions(M, Array, Child, By, Found);
  if (Found.size() == Before && !Loop.empty())
    if (std::optional<Region> Here = findRegionAt(M, Array, Loop, By))
      Found.push_back(*Here);
}

/// The regions of a work array, which each step of time fills afresh and whose
/// values never leave an iteration of a region; none for any other array.
std::vector<Region> findWorkRegions(const Model &M, unsigned Array) {
  std::vector<Region> Regions;
  if (M.Arrays[Array].IsTemporary || M.Arrays[Array].Rank < 2)
    return Regions;
  std::vector<Use> Uses = findUses(M, Array, {});
  if (any_of(Uses, [](const Use &U) { return !U.Cells->IsWrite; }))
    findRegions(M, Array, {}, Reuser::AnOuterLoop, Regions);
  for (const Use &U : Uses)
    if (none_of(Regions,
                [&](const Region &R) { return isInside(*U.Owner, R.Loop); }))
      return {};
  return Regions;
}

std::string makeUniqueName(const Model &M, const std::string &Stem) {
  std::string Name = Stem;
  auto HasName = [&](const auto &Named) { return Named.Name == Name; };
  for (unsigned Suffix = 2;
       any_of(M.Arrays, HasName) || any_of(M.Statements, HasName); ++Suffix)
    Name = Stem + utostr(Suffix);
  return Name;
}

/// The temporary array that stands for another in one region.
class PrivateCopy {
public:
  PrivateCopy(Model &M, unsigned Original, const Region &R)
      : M(M), R(R), Original(Original), Copy(M.Arrays.size()),
        Depth(R.Loop.size()), Rank(M.Arrays[Original].Rank) {
    for (unsigned Dim = 0; Dim < Rank; ++Dim)
      Varies.push_back(
          !R.Written.project_out(isl::dim::out, Dim + 1, Rank - Dim - 1)
               .project_out(isl::dim::out, 0, Dim)
               .is_single_valued()
               .is_true());
    M.Arrays.push_back({makeUniqueName(M, M.Arrays[Original].Name + "_private"),
                        Depth + unsigned(count(Varies, true)),
                        M.Arrays[Original].Element, true});
  }

  void redirectAccesses() {
    for (Statement &S : M.Statements)
      for (Access &A : S.Accesses)
        if (A.Array == Original && isInside(S, R.Loop))
          redirect(S, A);
  }

  /// Stores the last values in the original, if anything can see them. Call it
  /// once the accesses of all regions are redirected.
  void storeLastValues() {
    const Statement &Member = *find_if(
        M.Statements, [&](const Statement &S) { return isInside(S, R.Loop); });
    // The number of outer loops in each of whose iterations they are needed.
    std::optional<unsigned> Fixed;
    if (!M.Arrays[Original].IsTemporary)
      Fixed = 0;
    for (const Use &U : findUses(M, Original, {}))
      if (!U.Cells->IsWrite)
        Fixed = std::max(Fixed.value_or(0), countSharedLoops(Member, *U.Owner));
    if (!Fixed)
      return;

    Statement S;
    S.Name = makeUniqueName(M, "keep_" + M.Arrays[Original].Name);
    S.Line = Member.Line;
    S.Domain = isl::manage(isl_set_set_tuple_name(
        findLastWrites(*Fixed).release(), S.Name.c_str()));
    S.Iterators.assign(ArrayRef(Member.Iterators).take_front(Depth));
    for (unsigned Dim = 0; Dim < Rank; ++Dim)
      S.Iterators.push_back("cell" + utostr(Dim));
    addCopyingBody(S);
    insertAtEndOfLoop(std::move(S));
  }

private:
  void redirect(const Statement &S, Access &A) const {
    SmallVector<isl::pw_aff, 3> Subscripts;
    for (unsigned Dim = 0; Dim < Depth; ++Dim)
      Subscripts.push_back(iteratorOf(S, Dim));
    for (auto [Subscript, IsKept] : zip(A.Subscripts, Varies))
      if (IsKept)
        Subscripts.push_back(Subscript);

    isl_map *Cells = A.Relation.release();
    for (unsigned Dim = Rank; Dim-- > 0;)
      if (!Varies[Dim])
        Cells = isl_map_project_out(Cells, isl_dim_out, Dim, 1);
    Cells = isl_map_insert_dims(Cells, isl_dim_out, 0, Depth);
    for (int Dim = 0; Dim < int(Depth); ++Dim)
      Cells = isl_map_equate(Cells, isl_dim_in, Dim, isl_dim_out, Dim);
    A.Relation = isl::manage(isl_map_set_tuple_name(
        Cells, isl_dim_out, M.Arrays[Copy].Name.c_str()));
    A.Subscripts = Subscripts;
    A.Array = Copy;
  }

  /// The pairs (iteration, cell) in which the cell is written for the last time
  /// before one of the first \p Fixed iterators changes.
  isl::set findLastWrites(unsigned Fixed) const {
    isl_map *Writers = isl_map_move_dims(R.Written.reverse().release(),
                                         isl_dim_in, 0, isl_dim_out, 0, Fixed);
    isl_map *Last = isl_map_move_dims(isl_map_lexmax(Writers), isl_dim_out, 0,
                                      isl_dim_in, 0, Fixed);
    return isl::manage(isl_set_flatten(isl_map_wrap(isl_map_reverse(Last))))
        .coalesce();
  }

  void addCopyingBody(Statement &S) const {
    isl_map *Cells = isl_map_project_out(S.Domain.identity().release(),
                                         isl_dim_out, 0, Depth);
    Access Write{Original, true, false,
                 isl::manage(isl_map_set_tuple_name(
                     Cells, isl_dim_out, M.Arrays[Original].Name.c_str()))};
    if (S.Domain.is_null())
      return;
    for (unsigned Dim = 0; Dim < Rank; ++Dim)
      Write.Subscripts.push_back(iteratorOf(S, Depth + Dim));
    Access Read = Write;
    Read.IsWrite = false;
    redirect(S, Read);
    S.Accesses = {Read, Write};
    ValueType Type = M.Arrays[Original].Element;
    S.Body = {{Operation::Load, 0, Type}, {Operation::Store, 1, Type, {0}}};
  }

  void insertAtEndOfLoop(Statement S) {
    auto After = M.Statements.begin();
    int Place = 0;
    for (auto It = M.Statements.begin(); It != M.Statements.end(); ++It)
      if (isInside(*It, R.Loop)) {
        After = std::next(It);
        Place = std::max(Place, It->Position[Depth] + 1);
      }
    S.Position.assign(R.Loop);
    S.Position.push_back(Place);
    S.Position.resize(S.depth() + 1);
    M.Statements.insert(After, std::move(S));
  }

  Model &M;
  const Region &R;
  unsigned Original, Copy, Depth, Rank;
  /// For each subscript, whether it takes several values in one iteration.
  SmallVector<bool> Varies;
};

} // namespace

void isochron::privatiseStorage(Model &M) {
  Budget Work(M.Ctx.get(), StorageOperations);
  for (unsigned Array = 0, End = M.Arrays.size(); Array < End; ++Array)
    // Each round can free only loops further out than the one before.
    while (true) {
      std::vector<Region> Regions;
      findRegions(M, Array, {}, Reuser::Itself, Regions);
      if (Regions.empty())
        Regions = findWorkRegions(M, Array);
      if (Work.failed())
        return;
      if (Regions.empty())
        break;
      Model Changed = M;
      std::vector<PrivateCopy> Copies;
      for (const Region &R : Regions)
        Copies.emplace_back(Changed, Array, R).redirectAccesses();
      for (PrivateCopy &Copy : Copies)
        Copy.storeLastValues();
      if (Work.failed())
        return;
      M = std::move(Changed);
    }
}
