#include "Waits.h"
#include "isochron/Check/StorageReuse.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

/// Anything further counts as everywhere.
constexpr int64_t LongestReach = 32, Everywhere = INT64_MAX;

int64_t findReach(const Model &M, const Dependence &D, const Row &Owners) {
  isl::set Distances = distancesIn(M, D, Owners).intersect_params(M.Context);
  isl::val Most = Distances.dim_max_val(0), Least = Distances.dim_min_val(0);
  if (Most.is_nan().is_true())
    return 0;
  isl::val Reach = Most.max(Least.neg());
  return Reach.le(LongestReach).is_true() ? Reach.get_num_si() : Everywhere;
}

} // namespace

std::vector<std::vector<Phase::Wait>>
isochron::findWaits(const Model &M, ArrayRef<Dependence> Deps,
                    ArrayRef<PhaseSite> Phases) {
  std::vector<unsigned> PhaseOf = findPhaseOfEach(M, Phases);
  Row Owners;
  for (const PhaseSite &Site : Phases)
    Owners.merge(ownerOf(*Site.Node));

  // By the phase that waits, then the one that it waits for.
  std::map<std::pair<unsigned, unsigned>, int64_t> Reaches;
  DenseSet<std::pair<isl_map *, unsigned>> Seen;
  std::vector<Dependence> Reuse = findStorageReuse(M, Phases);
  for (const Dependence &D : concat<const Dependence>(Deps, Reuse)) {
    unsigned From = PhaseOf[D.Source], To = PhaseOf[D.Sink];
    int64_t &Known = Reaches[{To, From}];
    if ((From == To && Phases[To].Outer.empty()) ||
        (Known == Everywhere && !D.IsReorderable) ||
        !Seen.insert({D.Relation.get(), D.IsReorderable}).second)
      continue;
    int64_t Reach =
        Phases[From].Node->InTeam->Axis == Phases[To].Node->InTeam->Axis
            ? findReach(M, D,
                        {{D.Source, Owners.at(D.Source)},
                         {D.Sink, Owners.at(D.Sink)}})
            : Everywhere;
    Known = std::max(Known, Reach);
    if (D.IsReorderable)
      Reaches[{From, To}] = std::max(Reaches[{From, To}], Reach);
  }

  std::vector<std::vector<Phase::Wait>> Waits(Phases.size());
  for (auto [Ends, Reach] : Reaches)
    if (Reach > 0)
      Waits[Ends.first].push_back(
          {Phases[Ends.second].Node->Statements.front(),
           Reach == Everywhere ? std::nullopt : std::optional(Reach)});
  return Waits;
}
