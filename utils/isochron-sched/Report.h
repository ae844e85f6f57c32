/// \file
/// The sections of the report.
#ifndef ISOCHRON_SCHED_REPORT_H
#define ISOCHRON_SCHED_REPORT_H

#include "Program.h"
#include "isochron/Placement/Placement.h"
#include "isochron/Placement/Volume.h"
#include "isochron/Report/DependenceGraph.h"
#include "isochron/Report/Html.h"
#include "isochron/Schedule/DarteVivien.h"
#include "isochron/Schedule/Tvpi.h"
#include "llvm/Support/raw_ostream.h"

namespace isochron {

/// The count's formula, or why there is none.
std::string formatCount(const Model &M, llvm::Expected<PointCount> Count);

void printStatements(llvm::raw_ostream &OS, const Model &M);
void printGraph(llvm::raw_ostream &OS, const Model &M, const ReducedGraph &G);
void printDecomposition(llvm::raw_ostream &OS, const Model &M,
                        const UniformGraph &G, const Decomposition &D);

/// Prints the number of steps and each statement's parallelism.
void printTiming(llvm::raw_ostream &OS, const Model &M, const Times &When);

void printPlacement(llvm::raw_ostream &OS, const PlacementProblem &Problem,
                    const Placement &P);
/// For each transfer: the reader, the read, the source, its class and its
/// messages.
std::vector<TableRow> tabulateTransfers(const PlacementProblem &Problem,
                                        const Placement &P);
void printTraffic(llvm::raw_ostream &OS, const Traffic &T);

/// How much of the Farkas system was TVPI already, and what found the rows.
void printApproximation(llvm::raw_ostream &OS, const Model &M,
                        llvm::ArrayRef<Dependence> Deps,
                        const RowStatistics &Counts);

} // namespace isochron

#endif
