/// \file
/// Gives the statements of text models bodies to test with.
#ifndef ISOCHRON_UNITTESTS_BODIES_H
#define ISOCHRON_UNITTESTS_BODIES_H

#include "isochron/Model/Reader.h"

namespace isochron {

/// Reads a model in which each statement makes its accesses in the order of the
/// text, and stores a chain of \p Combines over all that it has loaded so far.
inline Model readWithBodies(llvm::StringRef Text,
                            Operation::Combiner Combines = Operation::None) {
  Model M = llvm::cantFail(readModel(Text));
  for (Statement &S : M.Statements) {
    S.Body.push_back({Operation::Input});
    unsigned Value = 0;
    for (unsigned Ref = 0; Ref < S.Accesses.size(); ++Ref) {
      if (S.Accesses[Ref].IsWrite) {
        S.Body.push_back({Operation::Store, Ref, {}, {Value}});
        continue;
      }
      unsigned Load = S.Body.size();
      S.Body.push_back({Operation::Load, Ref});
      S.Body.push_back({Operation::Compute, 0, {}, {Value, Load}});
      S.Body.back().Combines = Combines;
      Value = Load + 1;
    }
  }
  return M;
}

} // namespace isochron

#endif
