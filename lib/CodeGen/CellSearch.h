/// \file
/// Emits what a loop that is cut into cells does on entry.
#ifndef ISOCHRON_CODEGEN_CELLSEARCH_H
#define ISOCHRON_CODEGEN_CELLSEARCH_H

#include "RoundedCutter.h"
#include "isochron/Lift/LoopCells.h"

namespace isochron {

class CellSearch {
public:
  /// Emits the guards, which branch to \p Bail, and the search for the cuts.
  /// The builder must be at the end of an unterminated block, and is left so.
  CellSearch(llvm::IRBuilderBase &B, LoopCells &Cells, llvm::BasicBlock *Bail,
             unsigned MinIterations);

  /// The number of iterations that stay in the loop, or fewer; at least one.
  llvm::Value *end() const { return End; }
  /// The first cut after \p Iteration, or else end().
  llvm::Value *emitNextCut(llvm::Value *Iteration);
  /// The LoopCells::Action of the cell of \p Iteration, as an i8.
  llvm::Value *emitAction(llvm::Value *Iteration);

private:
  llvm::Value *symbol(unsigned Variable);
  Coefficients emitCoefficients(const ExactPolynomial &P);
  llvm::Value *emitTruth(const SignFormula &F, llvm::Value *Iteration);
  /// A bound that the types give, and one as a double.
  struct Magnitude {
    double Worst;
    llvm::Value *Actual;
  };
  Magnitude measure(const ExactPolynomial &P, llvm::Value *Beyond);
  Magnitude measure(unsigned Variable, llvm::Value *Beyond);
  void require(const Need &N, llvm::Value *Last);
  void findEnd(unsigned MinIterations);
  void acquitSuspects();

  llvm::IRBuilderBase &B;
  LoopCells &Cells;
  llvm::BasicBlock *Bail;
  llvm::DenseMap<unsigned, llvm::Value *> Symbols;
  std::vector<RoundedCutter> Rounded;
  std::vector<Coefficients> Cutters;
  llvm::SmallVector<llvm::Value *> Cuts;
  llvm::Value *End = nullptr;
};

} // namespace isochron

#endif
