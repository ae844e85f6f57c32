/// \file
/// Tabulates the values that pass between the parts of a plan.
#ifndef ISOCHRON_LIB_REPORT_COMMUNICATION_H
#define ISOCHRON_LIB_REPORT_COMMUNICATION_H

#include "isochron/Model/Schedule.h"
#include "llvm/Support/raw_ostream.h"

namespace isochron {

/// Writes, for each read of \p Statements, where its values were made and how
/// far they travel along \p Rows, which tell one \p Part from another.
void explainCommunication(llvm::raw_ostream &OS, const Model &M,
                          llvm::ArrayRef<unsigned> Statements,
                          llvm::ArrayRef<Row> Rows, llvm::StringRef Part);

} // namespace isochron

#endif
