#include "LoopSpace.h"
#include "isochron/Model/Cells.h"
#include "isochron/Model/Forms.h"
#include "isochron/Schedule/PermutableBand.h"
#include "llvm/ADT/STLExtras.h"
#include "isl/ilp.h"
#include <cmath>

using namespace isochron;
using namespace llvm;

Row isochron::operator+(Row Sum, const Row &Other) {
  for (auto &[S, Form] : Sum)
    Form = addMultiple(Form, Other.at(S), 1);
  return Sum;
}

bool Nest::countsBlocks(const Row &R) const {
  for (const auto &[S, Form] : R)
    for (auto [Dim, Coefficient] : enumerate(Form.Iterators))
      if (Coefficient != 0 && Profiles[S].BlockCounters >> Dim & 1)
        return true;
  return false;
}

Group Group::restrictTo(ArrayRef<unsigned> Subset) const {
  Group Part{Subset.vec(), {}, Outer};
  sort(Part.Statements);
  for (const OpenDependence &D : Open)
    if (is_contained(Subset, D.Pairs.Source) &&
        is_contained(Subset, D.Pairs.Sink))
      Part.Open.push_back(D);
  return Part;
}

Group Group::enter(const Model &M, ArrayRef<Row> Rows) const {
  Group Inner{Statements, {}, Outer};
  append_range(Inner.Outer, Rows);
  for (OpenDependence D : Open) {
    D.Pairs.Relation = restrictToEqual(M, D.Pairs, Rows);
    if (D.Pairs.Relation.is_empty().is_false())
      Inner.Open.push_back(std::move(D));
  }
  return Inner;
}

std::vector<std::vector<unsigned>> Group::components() const {
  std::vector<std::pair<unsigned, unsigned>> Edges;
  for (const OpenDependence &D : Open)
    if (!D.Pairs.IsReorderable)
      Edges.emplace_back(D.Pairs.Source, D.Pairs.Sink);
  return findComponents(Statements, Edges);
}

std::vector<Cluster> Group::clusters(const Model &M) const {
  std::vector<std::vector<unsigned>> Temporaries;
  for (auto [Which, A] : enumerate(M.Arrays))
    if (A.IsTemporary && A.Rank > Outer.size())
      if (std::vector<unsigned> Users = findUsers(M, Which);
          includes(Statements, Users))
        Temporaries.push_back(std::move(Users));
  // Take components until no temporary of this group is left half used.
  std::vector<Cluster> Clusters;
  auto IsSplit = [&](ArrayRef<unsigned> Users) {
    size_t Taken = count_if(Users, [&](unsigned S) {
      return is_contained(Clusters.back().Statements, S);
    });
    return 0 < Taken && Taken < Users.size();
  };
  for (std::vector<unsigned> &Component : components()) {
    if (Clusters.empty() || none_of(Temporaries, IsSplit))
      Clusters.emplace_back();
    append_range(Clusters.back().Statements, Component);
    Clusters.back().Components.push_back(std::move(Component));
  }
  return Clusters;
}

std::vector<Row> Group::findBand(const Nest &N) const {
  std::vector<Dependence> Binding;
  for (const OpenDependence &D : Open)
    if (!D.Pairs.IsReorderable)
      Binding.push_back(D.Pairs);
  return findPermutableBand(N.M, Statements, Binding, Outer,
                            N.Options.Scheduler, N.Options.Counts);
}

bool Group::hasLoopsLeft(const Model &M) const {
  return any_of(Statements, [&](unsigned S) {
    return countFreeDimensions(M, S, Outer) != 0;
  });
}

/// Appends the rows of nested bands that finish \p G.
static bool appendInnerRows(const Nest &N, const Group &G,
                            std::vector<Row> &Rows) {
  for (const std::vector<unsigned> &Component : G.components()) {
    Group Part = G.restrictTo(Component);
    if (!Part.hasLoopsLeft(N.M)) {
      if (Component.size() > 1)
        return false;
      continue;
    }
    std::vector<Row> Band = Part.findBand(N);
    append_range(Rows, Band);
    if (Band.empty() || Rows.size() > 64 ||
        !appendInnerRows(N, Part.enter(N.M, Band), Rows))
      return false;
  }
  return true;
}

std::optional<LoopSpace> LoopSpace::build(const Nest &N, const Group &G,
                                          ArrayRef<Row> Band) {
  std::vector<Row> Rows = Band;
  if (!appendInnerRows(N, G.enter(N.M, Band), Rows))
    return std::nullopt;
  return LoopSpace(N, G, std::move(Rows), Band.size());
}

LoopSpace::LoopSpace(const Nest &N, const Group &G, std::vector<Row> AllRows,
                     unsigned BandSize)
    : N(N), G(G), Rows(std::move(AllRows)), BandSize(BandSize),
      RowExtents(Rows.size(), 1) {
  for (unsigned S : G.Statements) {
    Geometry &Own = Geometries[S];
    for (auto [Which, R] : enumerate(Rows))
      if (R.count(S))
        Own.Rows.push_back(Which);
    Own.Directions = directions(S, Own.Rows);
    for (auto [Which, Direction] : zip(Own.Rows, Own.Directions)) {
      // A skewed row's first iterator is the one that it is there to scan.
      const auto *Moved =
          find_if(Direction, [](double X) { return std::abs(X) > 1e-9; });
      double Extent = Moved == Direction.end()
                          ? 1
                          : N.Profiles[S].Extents[Moved - Direction.begin()];
      uint32_t Iterators = iteratorsMovedBy(Direction);
      if (popcount(Iterators) > 1 &&
          none_of(N.Profiles[S].Accesses, [&](const AccessShape &Shape) {
            return (Shape.Iterators & ~Shape.Irregular) >>
                       countr_zero(Iterators) &
                   1;
          }))
        SkewedTime |= uint64_t(1) << Which;
      Own.Extents.push_back(Extent);
      RowExtents[Which] = std::max(RowExtents[Which], Extent);
    }
  }
  for (const OpenDependence &D : G.Open)
    addPatterns(D);
}

/// Splits \p Distances by the sign of each dimension from \p Dim on.
static void splitBySign(const isl::set &Distances, ArrayRef<unsigned> RowOf,
                        unsigned Dim, Pattern SoFar,
                        std::vector<Pattern> &Found) {
  if (!Distances.is_empty().is_false())
    return;
  if (Dim == RowOf.size()) {
    Found.push_back(SoFar);
    return;
  }
  uint64_t Bit = uint64_t(1) << RowOf[Dim];
  auto Visit = [&](isl_set *Part, uint64_t Forward, uint64_t Backward) {
    splitBySign(isl::manage(Part), RowOf, Dim + 1,
                {SoFar.Of, SoFar.Forward | Forward, SoFar.Backward | Backward,
                 SoFar.ReadsFirst},
                Found);
  };
  Visit(isl_set_fix_si(Distances.copy(), isl_dim_set, Dim, 0), 0, 0);
  Visit(isl_set_lower_bound_si(Distances.copy(), isl_dim_set, Dim, 1), Bit, 0);
  Visit(isl_set_upper_bound_si(Distances.copy(), isl_dim_set, Dim, -1), 0, Bit);
}

void LoopSpace::addPatterns(const OpenDependence &D) {
  SmallVector<unsigned, 8> RowOf;
  std::vector<Row> Shared;
  for (unsigned Which : Geometries.at(D.Pairs.Source).Rows)
    if (Rows[Which].count(D.Pairs.Sink)) {
      RowOf.push_back(Which);
      Shared.push_back(Rows[Which]);
    }
  isl::set Distances =
      distancesIn(N.M, D.Pairs, Shared).project_out_all_params();
  const Statement &S = N.M.Statements[D.Pairs.Source];
  bool ReadsFirst =
      D.Pairs.Source == D.Pairs.Sink && D.Pairs.Kind == Dependence::Anti &&
      S.placeOf(D.Pairs.SourceAccess) < S.placeOf(D.Pairs.SinkAccess);
  splitBySign(Distances, RowOf, 0, {&D, 0, 0, ReadsFirst}, AllPatterns);
}

Patterns LoopSpace::patterns() const {
  return Patterns(make_pointer_range(AllPatterns));
}

const std::vector<Vector> &
LoopSpace::directions(unsigned Which, ArrayRef<unsigned> Order) const {
  SmallVector<unsigned, 9> Key(Order);
  Key.push_back(Which);
  auto [Known, IsNew] = KnownDirections.try_emplace(Key);
  if (IsNew) {
    SmallVector<const AffineForm *, 12> Forms(
        make_pointer_range(N.Profiles[Which].Equalities));
    for (const Row &R : G.Outer)
      Forms.push_back(&R.at(Which));
    for (unsigned R : Order)
      Forms.push_back(&Rows[R].at(Which));
    std::vector<Vector> All =
        findDirections(Forms, N.M.Statements[Which].depth());
    Known->second = ArrayRef(All).take_back(Order.size());
  }
  return Known->second;
}

bool LoopSpace::isThin(const OpenDependence &D, unsigned Tiled) const {
  constexpr int Close = 2, Narrow = 12;
  std::vector<Row> All = G.Outer;
  All.insert(All.end(), Rows.begin(), Rows.begin() + Tiled);
  int First = static_cast<int>(G.Outer.size());
  int End = static_cast<int>(All.size());
  auto InRows = [&](unsigned S) {
    return isl_map_from_multi_aff(applyRows(N.M, S, All).release());
  };
  isl_map *Pairs = isl_map_apply_range(
      isl_map_apply_domain(D.Pairs.Relation.copy(), InRows(D.Pairs.Source)),
      InRows(D.Pairs.Sink));
  isl_set *Near = isl_set_universe(isl_space_range(isl_map_get_space(Pairs)));
  for (int Dim = First; Dim < End; ++Dim)
    Near = isl_set_upper_bound_si(Near, isl_dim_set, Dim, Close);
  Pairs = isl_map_intersect(Pairs, isl_set_translation(Near));
  isl_set *Sinks = isl_set_remove_divs(isl_map_range(Pairs));

  // How far apart two such sinks can be, within one run of the band.
  isl_map *Two = isl_map_from_domain_and_range(isl_set_copy(Sinks), Sinks);
  for (int Dim = 0; Dim < First; ++Dim)
    Two = isl_map_equate(Two, isl_dim_in, Dim, isl_dim_out, Dim);
  isl::set Spread = isl::manage(isl_map_deltas(Two));
  if (!Spread.is_empty().is_false())
    return false;
  auto IsNarrow = [&](int A, int B) {
    if (RowExtents[A - First] <= 2 * Narrow)
      return false;
    isl_aff *Across = isl_aff_var_on_domain(
        isl_local_space_from_space(Spread.get_space().release()), isl_dim_set,
        A);
    if (A != B)
      Across = isl_aff_set_coefficient_si(Across, isl_dim_in, B, -1);
    return Spread.max_val(isl::manage(Across)).le(Narrow).is_true();
  };
  for (int A = First; A < End; ++A)
    for (int B = A; B < End; ++B)
      if (IsNarrow(A, B))
        return true;
  return false;
}
