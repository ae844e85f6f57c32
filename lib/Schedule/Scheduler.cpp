#include "isochron/Schedule/Scheduler.h"
#include "TimeRow.h"
#include "isochron/Schedule/DarteVivien.h"
#include "isochron/Schedule/Feautrier.h"
#include "isochron/Schedule/PermutableBand.h"
#include "isochron/Schedule/Tvpi.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>
#include <set>

using namespace isochron;
using llvm::Expected;

static Expected<ScheduleNode>
choosePermutableBand(const Model &M, const Part &P, RowStatistics *Counts) {
  std::vector<Row> Rows = findPermutableBand(M, P.Statements, P.Deps, P.Outer,
                                             SchedulerKind::Auto, Counts);
  if (Rows.empty())
    return chooseFeautrierRow(M, P);
  return ScheduleNode{
      ScheduleNode::Band, {}, std::move(Rows), /*IsPermutable=*/true};
}

/// Closes the gaps between the values of \p R, which a loop would step through,
/// and keeps their order: 312i and 312i + 1 become 2i and 2i + 1.
static void closeGaps(Row &R) {
  constexpr int64_t WidestStep = 16;
  int64_t Step = 0;
  for (const AffineForm &Form : llvm::make_second_range(R))
    for (int64_t C :
         llvm::concat<const int64_t>(Form.Iterators, Form.Parameters))
      Step = std::gcd(Step, C);
  if (Step <= WidestStep)
    return;
  std::set<int64_t> Residues;
  for (const AffineForm &Form : llvm::make_second_range(R))
    Residues.insert(llvm::mod(Form.Constant, Step));
  auto Count = static_cast<int64_t>(Residues.size());
  for (AffineForm &Form : llvm::make_second_range(R)) {
    for (int64_t &C : llvm::concat<int64_t>(Form.Iterators, Form.Parameters))
      C = C / Step * Count;
    Form.Constant =
        llvm::divideFloorSigned(Form.Constant, Step) * Count +
        std::distance(Residues.begin(),
                      Residues.find(llvm::mod(Form.Constant, Step)));
  }
}

static void closeGaps(ScheduleNode &Node) {
  for (Row &R : Node.Rows)
    closeGaps(R);
  for (ScheduleNode &Child : Node.Children)
    closeGaps(Child);
}

Expected<ScheduleNode>
isochron::computeSchedule(const Model &M, llvm::ArrayRef<Dependence> Deps,
                          SchedulerKind Kind, RowStatistics *Counts) {
  switch (Kind) {
  case SchedulerKind::Auto:
    return growTree(M, {allStatements(M), Deps.vec()}, [&](const Part &P) {
      return choosePermutableBand(M, P, Counts);
    });
  case SchedulerKind::DarteVivien: {
    Expected<ScheduleNode> Root = findDarteVivienSchedule(M, Deps);
    if (Root)
      closeGaps(*Root);
    return Root;
  }
  case SchedulerKind::Feautrier:
    return findFeautrierSchedule(M, Deps);
  case SchedulerKind::Tvpi:
    return findTvpiSchedule(M, Deps, Counts);
  }
  llvm_unreachable("unknown scheduler");
}
