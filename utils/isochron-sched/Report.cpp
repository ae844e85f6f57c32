#include "Report.h"
#include "isochron/Model/Printer.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

using namespace isochron;
using namespace llvm;

static constexpr unsigned long ReportOperations = 30'000'000;

std::string isochron::formatCount(const Model &M, Expected<PointCount> Count) {
  return Count ? Count->format(M.Context)
               : "unknown (" + toString(Count.takeError()) + ")";
}

void isochron::printStatements(raw_ostream &OS, const Model &M) {
  OS << "statements:\n";
  for (const Statement &S : M.Statements)
    OS << "  " << toString(S.Domain) << '\n';
}

void isochron::printGraph(raw_ostream &OS, const Model &M,
                          const ReducedGraph &G) {
  OS << (G.Edges.empty() ? "graph: no edges\n" : "graph:\n");
  for (auto [Position, E] : enumerate(G.Edges)) {
    OS << "  e" << Position + 1 << ": " << M.Statements[E.Source].Name << " -> "
       << M.Statements[E.Sink].Name << ' ' << formatDistances(E) << '\n';
  }
}

void isochron::printDecomposition(raw_ostream &OS, const Model &M,
                                  const UniformGraph &G,
                                  const Decomposition &D) {
  OS << "decomposition: depth " << D.Depth << '\n';
  for (const Decomposition::Step &Step : D.Steps) {
    interleaveComma(Step.Statements, OS.indent(2 * Step.Level),
                    [&](unsigned Which) { OS << M.Statements[Which].Name; });
    OS << (Step.Vector.empty() ? ": no vector"
                               : ": vector " + formatVector(Step.Vector));
    std::set<unsigned> Kept;
    for (unsigned Edge : Step.Kept)
      Kept.insert(G.Edges[Edge].Origin + 1);
    for (unsigned Edge : Kept)
      OS << (Edge == *Kept.begin() ? ", leaves e" : " e") << Edge;
    OS << '\n';
  }
}

void isochron::printApproximation(raw_ostream &OS, const Model &M,
                                  ArrayRef<Dependence> Deps,
                                  const RowStatistics &Counts) {
  if (auto Census = expectedToOptional(countFarkasConstraints(M, Deps)))
    OS << "constraints: " << Census->Total << ", of which "
       << Census->TwoVariable << " have at most two unknowns\n";
  OS << "rows: " << Counts.SharedSlopes << " by shared slopes, "
     << Counts.Pairing << " by pairing, " << Counts.Median << " by median, "
     << Counts.Plain << " plain, " << Counts.Exact << " exact\n";
}

/// The dimension of the set of instances that share a time, and of the domain.
static Expected<std::pair<size_t, size_t>>
measureParallelism(const isl::map &Time) {
  Expected<AffineHull> Domain = findAffineHull(Time.domain());
  if (!Domain)
    return Domain.takeError();
  Expected<AffineHull> Ties =
      findAffineHull(Time.apply_range(Time.reverse()).wrap());
  if (!Ties)
    return Ties.takeError();
  return std::pair(Ties->Directions.size() - Domain->Directions.size(),
                   Domain->Directions.size());
}

void isochron::printTiming(raw_ostream &OS, const Model &M, const Times &When) {
  Budget Work(M.Ctx.get(), ReportOperations);
  isl::set Steps = When.front().range();
  for (const isl::map &Time : drop_begin(When))
    Steps = Steps.unite(Time.range());
  OS << "latency: " << formatCount(M, PointCount::of(Steps)) << '\n';
  OS << "parallelism:\n";
  for (auto [S, Time] : zip(M.Statements, When)) {
    OS << "  " << S.Name << ": ";
    if (auto Degree = measureParallelism(Time))
      OS << Degree->first << " of " << Degree->second << " dimensions\n";
    else
      OS << "unknown (" << toString(Degree.takeError()) << ")\n";
  }
}
