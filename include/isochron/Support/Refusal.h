/// \file
/// How a phase declines its input.
#ifndef ISOCHRON_SUPPORT_REFUSAL_H
#define ISOCHRON_SUPPORT_REFUSAL_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace isochron {

/// An error whose text completes "left the loop nest unchanged: ...".
inline llvm::Error refuse(const llvm::Twine &Reason) {
  return llvm::createStringError(Reason);
}

} // namespace isochron

#endif
