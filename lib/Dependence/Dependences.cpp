#include "isochron/Dependence/Dependences.h"
#include "isochron/Dependence/Reductions.h"
#include "isochron/Isl/Constraints.h"
#include "isochron/Solver/Approximation.h"
#include "llvm/ADT/STLExtras.h"
#include "isl/constraint.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long ApproximateOperations = 20'000'000;

/// The accesses of one statement that have one relation.
struct AccessGroup {
  unsigned Statement;
  isl::map Cells, Instances;
  SmallVector<unsigned, 2> Members;
  bool HasWrite = false;
  bool IsEnlarged = false;
};

using GroupPair = std::pair<AccessGroup *, AccessGroup *>;

/// The context as one polyhedron, without the bounds that only say how wide a
/// parameter's type is: a scheduler would use those to flatten whole nests into
/// one row with huge coefficients.
isl::set simplifyContext(const isl::set &Context) {
  constexpr long WidestUsefulBound = 1 << 14;
  return smallHull(Context, WidestUsefulBound);
}

/// Groups the accesses to each array that is written.
std::vector<std::vector<AccessGroup>> groupAccesses(const Model &M) {
  std::vector<bool> IsWritten(M.Arrays.size());
  for (const Statement &S : M.Statements)
    for (const Access &A : S.Accesses)
      if (A.IsWrite)
        IsWritten[A.Array] = true;

  isl::set Context = simplifyContext(M.Context);
  std::vector<std::vector<AccessGroup>> ByArray(M.Arrays.size());
  for (auto [Which, S] : enumerate(M.Statements))
    for (auto [Position, A] : enumerate(S.Accesses)) {
      if (!IsWritten[A.Array])
        continue;
      std::vector<AccessGroup> &Groups = ByArray[A.Array];
      auto Same = find_if(Groups, [&S = S, &A = A, Which = Which](auto &G) {
        return G.Statement == Which &&
               isl_map_plain_is_equal(S.Accesses[G.Members[0]].Relation.get(),
                                      A.Relation.get()) == isl_bool_true;
      });
      if (Same == Groups.end()) {
        isl::map Cells = A.Relation.intersect_params(Context);
        Same = Groups.insert(Same, {unsigned(Which), Cells, Cells.reverse()});
      }
      Same->Members.push_back(Position);
      Same->HasWrite |= A.IsWrite;
    }
  return ByArray;
}

/// The groups that may conflict. Those with the fewest pieces and existential
/// variables come first.
std::vector<GroupPair>
listPairs(MutableArrayRef<std::vector<AccessGroup>> ByArray) {
  auto Intricacy = [](const AccessGroup &G) {
    unsigned Sum = 0;
    G.Cells.foreach_basic_map([&](const isl::basic_map &Piece) {
      Sum += 1 + isl_basic_map_dim(Piece.get(), isl_dim_div);
      return isl::stat::ok();
    });
    return Sum;
  };
  std::map<unsigned, std::vector<GroupPair>> ByIntricacy;
  for (std::vector<AccessGroup> &Groups : ByArray)
    for (auto [Position, A] : enumerate(Groups))
      for (AccessGroup &B : drop_begin(Groups, Position))
        if (A.HasWrite || B.HasWrite)
          ByIntricacy[Intricacy(A) * Intricacy(B)].emplace_back(&A, &B);
  std::vector<GroupPair> Pairs;
  for (const std::vector<GroupPair> &Alike : make_second_range(ByIntricacy))
    append_range(Pairs, Alike);
  return Pairs;
}

/// Replaces the cells of \p G by one octagon, in which the parameters are
/// variables like the others.
void enlargeToOctagon(AccessGroup &G) {
  if (std::exchange(G.IsEnlarged, true))
    return;
  isl::ctx Ctx = G.Cells.ctx();
  isl::set Hull = isl::manage(isl_set_from_basic_set(
      isl_set_simple_hull(isl_set_remove_divs(G.Cells.wrap().release()))));
  std::optional<std::vector<Polyhedron>> Pieces = toPolyhedra(Hull);
  if (!Pieces || Pieces->empty())
    return;
  std::optional<Polyhedron> Octagon =
      enlarge(Ctx, Pieces->front(), Shape::Octagon);
  if (!Octagon)
    return;
  isl::set Points = toBasicSet(Hull.get_space(), *Octagon);
  G.Cells = isl::manage(isl_set_remove_redundancies(Points.release())).unwrap();
  G.Instances = G.Cells.reverse();
}

class DependenceFinder {
public:
  explicit DependenceFinder(const Model &M) : M(M) {
    for (const Statement &S : M.Statements)
      Reductions.push_back(findReductions(S));
  }

  /// Compares as many of \p Pairs as \p Operations allow, and returns the rest.
  ArrayRef<GroupPair> compareExactly(ArrayRef<GroupPair> Pairs,
                                     unsigned Operations) {
    // To isl, a limit of zero is none.
    Budget Work(M.Ctx.get(), std::max(Operations, 1U));
    for (; !Pairs.empty(); Pairs = Pairs.drop_front()) {
      size_t Complete = Found.size();
      compare(*Pairs.front().first, *Pairs.front().second);
      if (Work.failed()) {
        Found.resize(Complete);
        break;
      }
    }
    return Pairs;
  }

  /// Finds the dependences in both directions from one set of conflicts.
  void compare(const AccessGroup &A, const AccessGroup &B) {
    const Statement &S = M.Statements[A.Statement];
    const Statement &T = M.Statements[B.Statement];
    unsigned Shared = countSharedLoops(S, T);
    isl::map Tied = A.Cells.apply_range(B.Instances);
    for (unsigned Level = 0; Level < Shared; ++Level) {
      if (isl_map_plain_is_empty(Tied.get()) != isl_bool_false)
        return;
      isl::map Same = Tied.equate(isl::dim::in, Level, isl::dim::out, Level);
      if (isl_map_plain_is_equal(Same.get(), Tied.get()) == isl_bool_true)
        continue;
      record(A, B, Level, carriedAt(Tied, Level));
      if (&A != &B)
        record(B, A, Level, carriedAt(Tied.reverse(), Level));
      Tied = Same;
    }
    if (A.Statement == B.Statement)
      return;
    if (S.Position[Shared] <= T.Position[Shared])
      record(A, B, Shared, Tied);
    else
      record(B, A, Shared, Tied.reverse());
  }

  std::vector<Dependence> take() {
    auto Key = [](const Dependence &D) {
      return std::tie(D.Source, D.Sink, D.SourceAccess, D.SinkAccess, D.Level);
    };
    sort(Found, [&](const Dependence &A, const Dependence &B) {
      return Key(A) < Key(B);
    });
    return std::move(Found);
  }

private:
  static isl::map carriedAt(isl::map Pairs, unsigned Level) {
    return isl::manage(isl_map_order_lt(Pairs.release(), isl_dim_in, Level,
                                        isl_dim_out, Level));
  }

  void record(const AccessGroup &From, const AccessGroup &To, unsigned Level,
              isl::map Pairs) {
    if (!Pairs.is_empty().is_false())
      return;
    if (isl_map_n_basic_map(Pairs.get()) > 1)
      Pairs = Pairs.coalesce();
    for (unsigned First : From.Members)
      for (unsigned Second : To.Members) {
        bool Writes = M.Statements[From.Statement].Accesses[First].IsWrite;
        bool IsWritten = M.Statements[To.Statement].Accesses[Second].IsWrite;
        if (!Writes && !IsWritten)
          continue;
        Operation::Combiner Combines = Reductions[From.Statement][First];
        Found.push_back({From.Statement, To.Statement, First, Second,
                         !Writes     ? Dependence::Anti
                         : IsWritten ? Dependence::Output
                                     : Dependence::Flow,
                         Level,
                         Combines != Operation::None &&
                             Combines == Reductions[To.Statement][Second],
                         Pairs, From.IsEnlarged});
      }
  }

  const Model &M;
  std::vector<std::vector<Operation::Combiner>> Reductions;
  std::vector<Dependence> Found;
};

} // namespace

unsigned isochron::countSharedLoops(const Statement &A, const Statement &B) {
  unsigned Shared = 0;
  while (Shared < std::min(A.depth(), B.depth()) &&
         A.Position[Shared] == B.Position[Shared])
    ++Shared;
  return Shared;
}

Expected<std::vector<Dependence>>
isochron::computeDependences(const Model &M, unsigned ExactOperations) {
  // The budgets are for each thousand statements.
  unsigned long Scale = divideCeil(M.Statements.size() + 1, 1000UL);
  Budget Work(M.Ctx.get(), Scale * ApproximateOperations);
  DependenceFinder Finder(M);
  std::vector<std::vector<AccessGroup>> Groups = groupAccesses(M);
  std::vector<GroupPair> Pairs = listPairs(Groups);
  for (auto [A, B] : Finder.compareExactly(Pairs, Scale * ExactOperations)) {
    if (Work.failed())
      break;
    enlargeToOctagon(*A);
    enlargeToOctagon(*B);
    Finder.compare(*A, *B);
  }
  if (Error E = Work.check("finding the dependences"))
    return E;
  return Finder.take();
}

isl::map isochron::restrictToEqual(const Model &M, const Dependence &D,
                                   ArrayRef<Row> Rows) {
  if (Rows.empty())
    return D.Relation;
  isl::map Source = isl::map::from_multi_aff(applyRows(M, D.Source, Rows));
  isl::map Sink = isl::map::from_multi_aff(applyRows(M, D.Sink, Rows));
  return D.Relation.intersect(Source.apply_range(Sink.reverse()));
}

isl::set isochron::distancesIn(const Model &M, const Dependence &D,
                               ArrayRef<Row> Rows) {
  isl::map Source = isl::map::from_multi_aff(applyRows(M, D.Source, Rows));
  isl::map Sink = isl::map::from_multi_aff(applyRows(M, D.Sink, Rows));
  return D.Relation.apply_domain(Source).apply_range(Sink).deltas();
}
