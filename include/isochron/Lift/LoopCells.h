/// \file
/// Plans the cutting of a loop at the roots of its polynomial conditions.
///
/// This is a cylindrical decomposition whose projection is done now, and whose
/// cells are found at run time, one loop at a time. So it has no cases for the
/// parameters, which may even be loaded by an outer loop. In
///
///   for y: for x: if (x*x + y*y <= r*r) S
///
/// the loop over x is cut where r*r - y*y - x*x changes sign, and that over y
/// where the discriminant r*r - y*y does.
#ifndef ISOCHRON_LIFT_LOOPCELLS_H
#define ISOCHRON_LIFT_LOOPCELLS_H

#include "isochron/Lift/LoopReader.h"
#include "isochron/Lift/LoopVersion.h"
#include "isochron/Lift/RoundedTest.h"
#include "llvm/Support/Error.h"

namespace isochron {

/// Marks the loops that have been cut, and their versions.
constexpr char ScannedMark[] = "isochron.scanned";

/// All polynomials are in the loop's iteration number and in invariants.
struct LoopCells {
  LoopCells(llvm::Loop &L, llvm::FunctionAnalysisManager &FAM,
            bool SuspectsStores);

  llvm::Loop &L;
  EntryValues Entry;
  LoopReader Reader;

  /// An iteration in which this holds passes the loop's own exit tests.
  SignFormula Stays;
  /// Within a cell, each of these is negative everywhere or nowhere.
  std::vector<ExactPolynomial> Cutters;
  /// Each of these has one truth in a cell. It converts a linear polynomial.
  std::vector<std::pair<RoundedTest, ExactPolynomial>> Rounded;
  /// Their square roots, which cannot set errno once the guards have passed.
  llvm::SmallVector<llvm::Instruction *, 1> Roots;
  /// These may have the iteration numbers of inner loops too. None is more than
  /// one above the magnitude of its extent.
  Needs Given;
  std::map<unsigned, ExactPolynomial> Extents;
  /// Where each of Entry.Suspects stores; linear in the iteration number.
  std::vector<Place> SuspectPlaces;

  /// Original hands the rest of the iterations to the original loop.
  enum Action : uint8_t { Original, Skip, FirstVersion };
  /// What to do in a cell, by a bit for each rounded test that holds, and then
  /// for each cutter that is not negative.
  std::vector<uint8_t> Actions;
  std::vector<LoopVersion> Versions;

  /// If set, the last cutter is negative where an inner loop is too short to be
  /// cut. The versions from this one on are for those cells.
  std::optional<unsigned> FirstShortVersion;
};

/// An inner loop that is worth cutting only from some length on.
struct LongRow {
  const llvm::Loop *L = nullptr;
  unsigned Length = 0;
};

size_t countInstructions(const llvm::Loop &L);

/// The comparisons in \p L that multiply counters of the loops in or around it.
llvm::SmallVector<llvm::CmpInst *>
findCurvedComparisons(const llvm::Loop &L, const llvm::LoopInfo &Loops);

/// Returns null if no such comparison gives a reason to cut \p L, and fails if
/// one is past a limit. Changes nothing.
llvm::Expected<std::unique_ptr<LoopCells>>
planCells(llvm::Loop &L, llvm::FunctionAnalysisManager &FAM, LongRow Row = {});

/// Whether another order of the loops of \p L, with those comparisons as masks,
/// may beat tight loops in this order: they would not fill vectors with
/// neighbouring cells, or the same shape is swept again and again.
bool favoursReordering(const llvm::Loop &L, const llvm::LoopInfo &Loops);

} // namespace isochron

#endif
