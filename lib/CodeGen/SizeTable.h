/// \file
/// Where a nest's tile sizes are when it runs: in a table that the runtime fits
/// to the machine, or, for bands that cannot be resized, in constants.
#ifndef ISOCHRON_LIB_CODEGEN_SIZETABLE_H
#define ISOCHRON_LIB_CODEGEN_SIZETABLE_H

#include "Program.h"
#include "llvm/IR/IRBuilder.h"

namespace isochron {

class SizeTable {
public:
  /// Emits the table, and the call that fits it.
  SizeTable(llvm::IRBuilderBase &B, const Program &Code, const Machine &Target);

  /// The address of one size for each row of \p Tiles.
  llvm::Constant *addressOf(const PlanNode &Tiles) const;

  /// The size in each row of the tiles that \p Storage is laid out for; empty
  /// if its own extents hold.
  llvm::SmallVector<llvm::Value *> loadFor(const Buffer &Storage) const;

private:
  llvm::IRBuilderBase &B;
  const Program &Code;
  llvm::DenseMap<const PlanNode *, llvm::Constant *> Addresses;
};

} // namespace isochron

#endif
