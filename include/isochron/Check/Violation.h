/// \file
/// A pair of instances that breaks a rule.
#ifndef ISOCHRON_CHECK_VIOLATION_H
#define ISOCHRON_CHECK_VIOLATION_H

#include "isochron/Model/Model.h"
#include "llvm/ADT/Twine.h"

namespace isochron {

/// Reads "S[0, 1] -> T[1, 0] <Rule> when N = 2".
class Violation : public llvm::ErrorInfo<Violation> {
public:
  struct Instance {
    unsigned Statement = 0;
    llvm::SmallVector<int64_t, 4> Iterators;
  };

  /// Succeeds if the context leaves no pair in \p Pairs, which lead from
  /// statement \p Source to statement \p Sink. Otherwise blames one of them,
  /// with small values if it can.
  static llvm::Error unlessEmpty(const Model &M, unsigned Source, unsigned Sink,
                                 const isl::map &Pairs,
                                 const llvm::Twine &Rule);

  void log(llvm::raw_ostream &OS) const override { OS << Message; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  static char ID;
  Instance Source, Sink;
  llvm::SmallVector<int64_t, 4> Parameters;

private:
  std::string Message;
};

} // namespace isochron

#endif
