#include "Computability.h"
#include "isochron/Check/Violation.h"
#include "isochron/Schedule/DarteVivien.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace isochron;
using namespace llvm;

static constexpr unsigned long CycleOperations = 5'000'000;

/// Names an instance of statement \p Which that \p Paths lead back to, or
/// returns an empty string.
static std::string findLoop(const Model &M, unsigned Which,
                            const isl::map &Paths) {
  return toString(Violation::unlessEmpty(
      M, Which, Which, Paths.intersect(M.Statements[Which].Domain.identity()),
      "is a cycle"));
}

/// The graph ignores the domains, so its cycle counts only if some instance can
/// follow it.
static std::string findZeroCycle(const Program &P, const ReducedGraph &G) {
  std::optional<UniformGraph> Uniform = expectedToOptional(uniformise(G));
  if (!Uniform || Uniform->NumNodes != G.NumStatements)
    return "";
  std::optional<Decomposition> D = expectedToOptional(decompose(*Uniform));
  if (!D || D->isComputable())
    return "";
  Budget Work(P.M.Ctx.get(), CycleOperations);
  unsigned Start = Uniform->Edges[D->ZeroCycle.front()].From;
  isl::map Paths = P.M.Statements[Start].Domain.identity();
  std::string Edges;
  for (unsigned Position : D->ZeroCycle) {
    unsigned Edge = Uniform->Edges[Position].Origin;
    Paths = Paths.apply_range(P.Deps[G.Edges[Edge].Origin].Relation);
    Edges += " e" + utostr(Edge + 1);
  }
  std::string Witness = findLoop(P.M, Start, Paths);
  return Witness.empty() ? "" : Witness + "\n  cycle of weight zero:" + Edges;
}

std::string isochron::judgeComputability(const Program &P,
                                         const ReducedGraph &G) {
  if (!P.IsSingleAssignment)
    return "yes";
  if (std::string Witness = findZeroCycle(P, G); !Witness.empty())
    return "no: " + Witness;

  Budget Work(P.M.Ctx.get(), CycleOperations);
  isl::union_map Steps = isl::union_map::empty(P.M.Ctx.get());
  for (const Dependence &D : P.Deps)
    Steps = Steps.unite(D.Relation);
  auto FindAnyLoop = [&](const isl::union_map &Paths) {
    std::string Witness;
    for (auto [Which, S] : enumerate(P.M.Statements))
      if (Witness.empty())
        Witness = findLoop(
            P.M, Which, Paths.extract_map(S.Domain.get_space().map_from_set()));
    return Witness;
  };
  // Short cycles are found even where the closure is only an upper bound.
  constexpr unsigned LongestShortCycle = 4;
  isl::union_map Paths = Steps;
  for (unsigned Length = 1; Length <= LongestShortCycle; ++Length) {
    if (std::string Witness = FindAnyLoop(Paths); !Witness.empty())
      return "no: " + Witness;
    Paths = Paths.apply_range(Steps).coalesce();
  }
  isl_bool IsExact = isl_bool_false;
  std::string Witness = FindAnyLoop(
      isl::manage(isl_union_map_transitive_closure(Steps.copy(), &IsExact)));
  if (Work.failed() || (!Witness.empty() && IsExact != isl_bool_true))
    return "unknown";
  return Witness.empty() ? "yes" : "no: " + Witness;
}
