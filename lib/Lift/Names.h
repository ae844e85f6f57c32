/// \file
/// Recovers the source's names for values.
#ifndef ISOCHRON_LIFT_NAMES_H
#define ISOCHRON_LIFT_NAMES_H

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Value.h"

namespace isochron::lift {

/// The variable that holds \p V in the source, or "" if that is not recorded.
std::string findSourceName(llvm::Value &V);

/// Hands out distinct identifiers that isl can read back.
class NameTable {
public:
  std::string claim(llvm::StringRef Wish);
  bool isTaken(llvm::StringRef Name) const { return Taken.contains(Name); }

private:
  llvm::StringSet<> Taken;
};

} // namespace isochron::lift

#endif
