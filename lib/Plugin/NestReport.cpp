#include "isochron/Plugin/NestReport.h"
#include "isochron/CodeGen/LoopListing.h"
#include "isochron/Report/Explanation.h"
#include "isochron/Report/Html.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace isochron {

std::string explainOrder(const Model &M, ArrayRef<Dependence> Deps,
                         const PlanNode &Root) {
  return capture([&](raw_ostream &OS) { explain(OS, M, Deps, Root); });
}

std::string explainCase(const FoldedModel &Case, ArrayRef<Dependence> Deps,
                        const PlanNode &Root) {
  return capture([&](raw_ostream &OS) {
    writeElement(OS, "h2", "Its version for " + describeCase(Case));
    explain(OS, Case.M, Deps, Root);
  });
}

std::string explainGuards(const LiftedNest &Nest, double LeastCycles) {
  std::vector<TableRow> Rows;
  if (LeastCycles > 0)
    Rows.push_back(
        {"Work", formatv("they are expected to take under {0:F0} cycles",
                         LeastCycles)});
  for (const NestDescription::Guard &G : Nest.describe().Guards)
    Rows.push_back({G.Subject, G.Failure});
  return capture([&](raw_ostream &OS) {
    writeElement(OS, "h3", "Guards");
    if (Rows.empty())
      writeElement(OS, "p", "None is needed.");
    else
      writeTable(OS, {"Guard", "The original loops run if"}, Rows);
  });
}

std::string explainLoops(LiftedNest &Nest, ArrayRef<Dependence> Deps,
                         const Plan &Emitted, const Machine &Target) {
  return capture([&](raw_ostream &OS) {
    writeElement(OS, "h3", "Generated loops");
    if (Expected<std::string> Loops =
            listLoops(Nest.model(), Deps, Emitted, Target, Nest.describe()))
      writeCode(OS, *Loops);
    else
      writeElement(OS, "p", "Not shown: " + toString(Loops.takeError()));
  });
}

} // namespace isochron
