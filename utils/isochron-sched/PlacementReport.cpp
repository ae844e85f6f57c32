#include "Report.h"
#include "isochron/Model/Printer.h"
#include "isochron/Placement/Grid.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr StringLiteral CaseNames[] = {"1a", "1b", "2a", "2b", "3"};
constexpr StringLiteral Classes[] = {"none", "local, by the strong condition",
                                     "local, by the weak condition",
                                     "local, by the weak condition", "distant"};

bool spreads(Choice C) {
  return C.How == Strategy::Spread || C.How == Strategy::ShiftedSpread;
}

std::string formatForms(const Model &M, unsigned Site, ArrayRef<Row> Rows) {
  std::vector<std::string> Forms;
  for (const Row &R : Rows)
    Forms.push_back(formatForm(M, M.Statements[Site], R.at(Site)));
  return "(" + join(Forms, ", ") + ")";
}

std::string formatCost(const CommunicationCost &Cost) {
  return "distant " + formatVector(Cost.Distant) + ", local " +
         formatVector(Cost.Local);
}

std::string classify(const PlacementProblem &Problem, const Placement &P,
                     const Transfer &T, Choice Taken) {
  return (Classes[int(Taken.How)] + " (" + CaseNames[int(Taken.How)] + ")" +
          (isBroadcast(Problem, P, T) ? ", broadcast" : ""))
      .str();
}

void printTransfer(raw_ostream &OS, const PlacementProblem &Problem,
                   const Placement &P, const Transfer &T, Choice Taken) {
  const Model &M = Problem.Sites;
  OS << "  " << M.Statements[T.To].Name << " reads " << T.Label << " from "
     << M.Statements[T.From].Name << ": " << classify(Problem, P, T, Taken)
     << '\n';
  OS << "    emission: " << toString(T.Readers.domain()) << '\n';
  if (!T.UtilizationVectors.empty()) {
    OS << "    utilization vectors:";
    for (const IntVector &Direction : T.UtilizationVectors)
      OS << ' ' << formatVector(Direction);
    OS << '\n';
  }
  if (spreads(Taken))
    OS << "    spreads from: "
       << toString(
              T.Vertices[Taken.Vertex].Reader.gist_domain(T.Readers.domain()))
       << '\n';
  OS << "    messages: " << formatCount(M, countMessages(Problem, P.Space, T))
     << '\n';
}

/// "row 1" or "rows 1, 2".
std::string formatRowSet(uint32_t Rows) {
  std::vector<std::string> Numbers;
  for (unsigned Row = 0; Rows >> Row; ++Row)
    if (Rows >> Row & 1)
      Numbers.push_back(utostr(Row + 1));
  return (Numbers.size() == 1 ? "row " : "rows ") + join(Numbers, ", ");
}

void printBlocks(raw_ostream &OS, const PlacementProblem &Problem,
                 const Placement &P) {
  constexpr unsigned long OperationsPerStatement = 1'000'000;
  const Model &M = Problem.Sites;
  OS << "within a block:\n";
  for (unsigned Site = 0; Site < Problem.NumComputing; ++Site) {
    const Statement &S = M.Statements[Site];
    Budget Work(M.Ctx.get(), OperationsPerStatement);
    GridUse Use = describeGridUse(M, Site, P.Time, P.Space);
    if (Work.failed())
      continue;
    if (Use.ContiguousRow)
      OS << "  " << S.Name << " writes adjacent cells along "
         << formatRowSet(1U << *Use.ContiguousRow) << '\n';
    for (auto [A, Shared, Overlaps] :
         zip(S.Accesses, Use.SharedAlong, Use.OverlapsAlong))
      if (Shared | Overlaps)
        OS << "  " << S.Name << " shares " << formatAccess(M, S, A) << " along "
           << formatRowSet(Shared | Overlaps) << '\n';
  }
}

} // namespace

void isochron::printPlacement(raw_ostream &OS, const PlacementProblem &Problem,
                              const Placement &P) {
  const Model &M = Problem.Sites;
  OS << "placement:\n";
  for (auto [Site, S] : enumerate(M.Statements)) {
    OS << "  " << formatInstance(S) << " on " << formatForms(M, Site, P.Space);
    if (Site < Problem.NumComputing)
      OS << " at " << formatForms(M, Site, P.Time);
    OS << '\n';
  }
  if (!Problem.SharesSchedule)
    printBlocks(OS, Problem, P);
  OS << "transfers:\n";
  for (auto [T, Taken] : zip(Problem.Transfers, P.Best.Choices))
    printTransfer(OS, Problem, P, T, Taken);
  OS << "cost: " << formatCost(P.Best.Cost)
     << (P.IsComplete ? "\n" : " (the search ran out of budget)\n");
  if (!P.Leaves.empty())
    OS << "leaves: " << P.Leaves.size() << '\n';
  for (const Leaf &L : P.Leaves) {
    OS << ' ';
    for (Choice C : L.Choices)
      OS << ' ' << CaseNames[int(C.How)]
         << (spreads(C) ? "/v" + utostr(C.Vertex + 1) : "");
    OS << ": " << formatCost(L.Cost) << '\n';
  }
}

std::vector<TableRow>
isochron::tabulateTransfers(const PlacementProblem &Problem,
                            const Placement &P) {
  const Model &M = Problem.Sites;
  std::vector<TableRow> Rows;
  for (auto [T, Taken] : zip(Problem.Transfers, P.Best.Choices))
    Rows.push_back({M.Statements[T.To].Name, T.Label, M.Statements[T.From].Name,
                    classify(Problem, P, T, Taken),
                    formatCount(M, countMessages(Problem, P.Space, T))});
  return Rows;
}

void isochron::printTraffic(raw_ostream &OS, const Traffic &T) {
  interleave(T.Grid, OS << "on ", " x ");
  OS << " processors:\n  messages: " << T.Messages << "\n  load: ";
  interleave(T.Load, OS, " ");
  OS << '\n';
  if (sum_of(T.Load) != 0)
    OS << format("  imbalance: %.2f\n", T.imbalance());
}
