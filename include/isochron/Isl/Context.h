/// \file
/// Owns an isl context and bounds the work done in it.
#ifndef ISOCHRON_ISL_CONTEXT_H
#define ISOCHRON_ISL_CONTEXT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "isl/isl-noexceptions.h"
#include <memory>

namespace isochron {

/// Must outlive every isl object made in it: declare it before them.
using IslContext = std::shared_ptr<isl_ctx>;

/// Returns a context in which errors yield null objects and print nothing.
IslContext makeIslContext();

/// Limits the isl operations done while it lives.
///
/// Past the limit every isl call fails, so code under a budget must accept null
/// objects, test booleans with is_true() or is_false(), and call check() before
/// it trusts a result. A budget opened inside another replaces it until it
/// closes; the outer one then starts afresh, unless it had already run out.
class Budget {
public:
  Budget(isl::ctx Ctx, unsigned long Operations);
  Budget(const Budget &) = delete;
  Budget &operator=(const Budget &) = delete;
  ~Budget();

  /// Whether the limit was reached or an isl call failed.
  bool failed() const;

  /// Turns a failure into a refusal that names \p Activity.
  llvm::Error check(llvm::StringRef Activity) const;

private:
  isl_ctx *Ctx;
  unsigned long OuterOperations;
  bool OuterFailed;
};

} // namespace isochron

#endif
