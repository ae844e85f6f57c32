#include "isochron/Placement/Transfers.h"
#include "isochron/Model/Printer.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long PoseOperations = 30'000'000, PerStatement = 300'000;
/// Vertices are sought in both directions of at most this many iterators.
constexpr size_t MaxFlippedIterators = 4;

/// \p Aff with every floor(e) replaced by e.
isl::aff dropRounding(isl::aff Aff) {
  isl::aff Result = Aff;
  int Count = isl_aff_dim(Aff.get(), isl_dim_div);
  for (int Div = 0; Div < Count; ++Div) {
    isl::val Factor =
        isl::manage(isl_aff_get_coefficient_val(Aff.get(), isl_dim_div, Div));
    if (!Factor.is_zero().is_false())
      continue;
    isl::aff Exact = isl::manage(isl_aff_get_div(Aff.get(), Div));
    Result = Result.add(dropRounding(Exact).sub(Exact.floor()).scale(Factor));
  }
  return Result;
}

Expected<Transfer::Vertex> describeVertex(const isl::pw_multi_aff &Reader) {
  isl::map Exact = isl::manage(isl_map_from_pw_multi_aff(Reader.copy()));
  Expected<AffineHull> Hull = findAffineHull(Exact.wrap());
  if (!Hull)
    return Hull.takeError();
  std::vector<isl::map> Chambers;
  Reader
      .foreach_piece([&](isl::set Chamber, isl::multi_aff Point) {
        isl::map Rounded =
            isl::map::from_multi_aff(Point).intersect_domain(Chamber);
        for (int Dim = 0; Dim < Point.size().release(); ++Dim)
          Point = Point.set_at(Dim, dropRounding(Point.at(Dim)));
        // Rounding moves a reader by a bounded distance, so the points at which
        // the rational vertex is integral decide whether the transfer is local.
        isl::map Unrounded =
            isl::map::from_multi_aff(Point).intersect_domain(isl::manage(
                isl_basic_set_remove_divs(Chamber.affine_hull().release())));
        Chambers.push_back(Unrounded.is_empty().is_false() ? Unrounded
                                                           : Rounded);
        return isl::stat::ok();
      })
      .is_ok();
  Hull->Directions.clear();
  for (const isl::map &Chamber : Chambers) {
    Expected<AffineHull> Part = findAffineHull(Chamber.wrap());
    if (!Part)
      return Part.takeError();
    append_range(Hull->Directions, Part->Directions);
  }
  return Transfer::Vertex{Exact.coalesce(), std::move(*Hull)};
}

Error findVertices(Transfer &T) {
  SmallVector<int> Moving;
  for (int Dim = 0; Dim < T.Readers.range_tuple_dim().release(); ++Dim)
    if (Moving.size() < MaxFlippedIterators &&
        any_of(T.UtilizationVectors, [&](auto &U) { return U[Dim] != 0; }))
      Moving.push_back(Dim);
  if (Moving.empty())
    return Error::success();

  for (unsigned Flips = 0; Flips < 1U << Moving.size(); ++Flips) {
    isl::multi_aff Mirror =
        isl::multi_aff::identity_on_domain(T.Readers.get_space().range());
    for (auto [Bit, Dim] : enumerate(Moving))
      if (Flips >> Bit & 1)
        Mirror = Mirror.set_at(Dim, Mirror.at(Dim).neg());
    Expected<Transfer::Vertex> Found =
        describeVertex(isl::pw_multi_aff(Mirror).pullback(
            T.Readers.preimage_range(Mirror).lexmin_pw_multi_aff()));
    if (!Found)
      return Found.takeError();
    if (none_of(T.Vertices, [&](const Transfer::Vertex &Known) {
          return Known.Reader.is_equal(Found->Reader).is_true();
        }))
      T.Vertices.push_back(std::move(*Found));
  }
  return Error::success();
}

Error analyse(Transfer &T) {
  Expected<AffineHull> Hull = findAffineHull(T.Readers.wrap());
  if (!Hull)
    return Hull.takeError();
  T.Hull = std::move(*Hull);
  // With the emission point among the parameters, what is left is one
  // utilization set.
  isl_map *Fixed = T.Readers.copy();
  int Dimensions = isl_map_dim(Fixed, isl_dim_in);
  for (int Dim = 0; Dim < Dimensions; ++Dim)
    Fixed = isl_map_set_dim_name(Fixed, isl_dim_in, Dim,
                                 ("#" + itostr(Dim)).c_str());
  Fixed = isl_map_move_dims(Fixed, isl_dim_param, 0, isl_dim_in, 0, Dimensions);
  Expected<AffineHull> Utilization =
      findAffineHull(isl::manage(isl_map_range(Fixed)));
  if (!Utilization)
    return Utilization.takeError();
  for (ArrayRef<int64_t> Direction : Utilization->Directions)
    T.UtilizationVectors.emplace_back(
        Direction.take_back(T.Readers.range_tuple_dim().release()));
  T.EmissionDimension = T.Hull.Directions.size() - T.UtilizationVectors.size();
  return findVertices(T);
}

/// The transfers to a site come together, those of inputs apart from the rest.
bool repeatsARead(const PlacementProblem &P, const Transfer &T) {
  for (const Transfer &Known : reverse(P.Transfers)) {
    if (Known.To != T.To && !P.SharesSchedule)
      break;
    if (Known.From == T.From && Known.To == T.To && Known.Label == T.Label &&
        Known.Readers.is_equal(T.Readers).is_true())
      return true;
  }
  return false;
}

Error addTransfers(PlacementProblem &P, unsigned From, unsigned To,
                   const std::string &Label, const isl::map &Readers) {
  isl::basic_map_list Pieces =
      isl::manage(isl_map_make_disjoint(Readers.coalesce().release()))
          .get_basic_map_list();
  for (int Which = 0; Which < Pieces.size().release(); ++Which) {
    Transfer T{From, To, Label, Pieces.at(Which)};
    if (!T.Readers.intersect_params(P.Sites.Context).is_empty().is_false() ||
        repeatsARead(P, T))
      continue;
    if (Error E = analyse(T))
      return E;
    P.Transfers.push_back(std::move(T));
  }
  return Error::success();
}

/// Adds \p Points to the site of their name, which is made if it is new.
unsigned addToSite(PlacementProblem &P, const std::string &Name,
                   isl::set Points, ArrayRef<std::string> Iterators = {}) {
  Points = isl::manage(isl_set_set_tuple_name(Points.release(), Name.c_str()));
  for (auto [Which, Site] : enumerate(P.Sites.Statements))
    if (Site.Name == Name) {
      Site.Domain = Site.Domain.unite(Points).coalesce();
      return Which;
    }
  Statement &Site = P.Sites.Statements.emplace_back();
  Site.Name = Name;
  Site.Domain = Points;
  Site.Iterators.assign(Iterators);
  for (int Dim = Site.depth(); Dim < Points.tuple_dim().release(); ++Dim)
    Site.Iterators.push_back("x" + itostr(Dim));
  Site.Position.resize(Site.depth() + 1);
  return P.Sites.Statements.size() - 1;
}

Error addReadsByVariable(PlacementProblem &P, const Model &M, unsigned Which) {
  const Statement &S = M.Statements[Which];
  auto [To, Home] = P.Homes[Which];
  for (const Access &Read : drop_end(S.Accesses)) {
    const std::string &Name = M.Arrays[Read.Array].Name;
    auto Defined = ArrayRef(P.Sites.Statements).take_front(P.NumComputing);
    unsigned From =
        find_if(Defined,
                [&](const Statement &Site) { return Site.Name == Name; }) -
        Defined.begin();
    isl::map Readers = Read.Relation.reverse().apply_range(Home);
    if (From < P.NumComputing)
      P.Causality.push_back(
          {From, To, 0, 0, Dependence::Flow, 0, false, Readers});
    else
      From = addToSite(P, Name, Readers.domain());
    if (Error E = addTransfers(P, From, To, formatAccess(M, S, Read), Readers))
      return E;
  }
  return Error::success();
}

} // namespace

Expected<PlacementProblem>
isochron::poseByStatement(const Model &M, const ValueFlow &Flow,
                          ArrayRef<Dependence> Deps) {
  Budget Work(M.Ctx.get(), PoseOperations + PerStatement * M.Statements.size());
  PlacementProblem P{M, unsigned(M.Statements.size()), false, Deps};
  for (auto [Which, S] : enumerate(M.Statements))
    P.Homes.emplace_back(Which, S.Domain.identity());
  for (const Dependence &D : Flow.Flows) {
    const Statement &S = M.Statements[D.Sink];
    if (Error E = addTransfers(P, D.Source, D.Sink,
                               formatAccess(M, S, S.Accesses[D.SinkAccess]),
                               D.Relation))
      return E;
  }
  for (const ValueFlow::Input &In : Flow.Inputs) {
    const Statement &S = M.Statements[In.Statement];
    const Access &Read = S.Accesses[In.Access];
    std::string Name = "input " + M.Arrays[Read.Array].Name;
    if (Error E = addTransfers(
            P, addToSite(P, Name, In.Cells.range()), In.Statement,
            formatAccess(M, S, Read),
            isl::manage(isl_map_set_tuple_name(In.Cells.copy(), isl_dim_out,
                                               Name.c_str()))
                .reverse()))
      return E;
  }
  if (Error E = Work.check("finding the utilization sets"))
    return E;
  return P;
}

Expected<PlacementProblem> isochron::poseByVariable(const Model &M) {
  Budget Work(M.Ctx.get(), PoseOperations);
  PlacementProblem P{{M.Ctx, M.Context}, 0, true};
  for (const Statement &S : M.Statements) {
    const Access &Write = S.Accesses.back();
    const Array &Variable = M.Arrays[Write.Array];
    ArrayRef<std::string> Names = S.Iterators;
    P.Homes.emplace_back(
        addToSite(P, Variable.Name, Write.Relation.range(),
                  Names.take_front(Names.size() == Variable.Rank ? Variable.Rank
                                                                 : 0)),
        Write.Relation);
    if (Variable.Rank != P.Sites.Statements.front().depth())
      return refuse("'" + Variable.Name + "' and '" +
                    P.Sites.Statements.front().Name +
                    "' differ in rank, so they cannot share a schedule");
  }
  P.NumComputing = P.Sites.Statements.size();
  for (unsigned Which = 0; Which < M.Statements.size(); ++Which)
    if (Error E = addReadsByVariable(P, M, Which))
      return E;
  if (Error E = Work.check("finding the utilization sets"))
    return E;
  return P;
}
