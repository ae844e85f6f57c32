#include "Communication.h"
#include "isochron/Dependence/ValueFlow.h"
#include "isochron/Model/Printer.h"
#include "isochron/Report/DependenceGraph.h"
#include "isochron/Report/Html.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace isochron {

static constexpr unsigned long TabulatingOperations = 10'000'000;

/// Classifies a set of \p Distances in \p Count rows.
static std::string describeReach(const isl::set &Distances, size_t Count) {
  IntVector Least, Greatest;
  for (int Dim = 0; Dim < int(Count); ++Dim) {
    isl::val Low = Distances.dim_min_val(Dim);
    isl::val High = Distances.dim_max_val(Dim);
    constexpr long FarthestNeighbour = 16;
    if (!Low.ge(-FarthestNeighbour).is_true() ||
        !High.le(FarthestNeighbour).is_true())
      return "distant: it grows with the sizes";
    Least.push_back(Low.get_num_si());
    Greatest.push_back(High.get_num_si());
  }
  if (isZero(Least) && isZero(Greatest))
    return "none";
  return "local: " + formatVector(Least) +
         (Least == Greatest ? "" : " to " + formatVector(Greatest));
}

/// Says along which of \p Rows the readers of one cell of \p In differ.
static std::string describeSharing(const Model &M, const ValueFlow::Input &In,
                                   ArrayRef<Row> Rows) {
  std::vector<std::string> Along;
  for (const Row &R : Rows)
    if (!In.Cells.intersect_params(M.Context)
             .reverse()
             .apply_range(applyRows(M, In.Statement, R).as_map())
             .is_single_valued()
             .is_true())
      Along.push_back(
          formatForm(M, M.Statements[In.Statement], R.at(In.Statement)));
  return Along.empty() ? "none" : "shared along " + join(Along, " and ");
}

static Expected<std::vector<TableRow>>
tabulate(const Model &M, ArrayRef<unsigned> Statements, ArrayRef<Row> Rows) {
  Expected<ValueFlow> Flow = findLastWrites(M);
  if (!Flow)
    return Flow.takeError();
  Budget Work(M.Ctx.get(), TabulatingOperations);
  std::multimap<std::pair<unsigned, unsigned>, TableRow> ByRead;
  auto Add = [&](unsigned Reader, unsigned Read, const std::string &From,
                 const std::string &Reach) {
    const Statement &S = M.Statements[Reader];
    ByRead.insert(
        {{Reader, Read},
         {S.Name, formatAccess(M, S, S.Accesses[Read]), From, Reach}});
  };
  for (Dependence &D : Flow->Flows) {
    if (!is_contained(Statements, D.Sink))
      continue;
    D.Relation = D.Relation.intersect_params(M.Context);
    Add(D.Sink, D.SinkAccess, M.Statements[D.Source].Name,
        is_contained(Statements, D.Source)
            ? describeReach(distancesIn(M, D, Rows), Rows.size())
            : "from another loop");
  }
  for (const ValueFlow::Input &In : Flow->Inputs)
    if (is_contained(Statements, In.Statement))
      Add(In.Statement, In.Access, "before the nest",
          describeSharing(M, In, Rows));
  if (Error Failure = Work.check("following the values"))
    return Failure;
  std::vector<TableRow> Table;
  append_range(Table, make_second_range(ByRead));
  return Table;
}

void explainCommunication(raw_ostream &OS, const Model &M,
                          ArrayRef<unsigned> Statements, ArrayRef<Row> Rows,
                          StringRef Part) {
  writeElement(OS, "h3", "Communication");
  Expected<std::vector<TableRow>> Table = tabulate(M, Statements, Rows);
  if (!Table)
    return writeElement(OS, "p", "Not shown: " + toString(Table.takeError()));
  auto Format = [&](const Row &R) { return formatRow(M, R); };
  writeElement(OS, "p",
               "Distances are in (" + join(map_range(Rows, Format), ", ") +
                   "), which tells one " + Part + " from another.");
  writeTable(OS, {"Statement", "Reads", "From", "Communication"}, *Table);
}

} // namespace isochron
