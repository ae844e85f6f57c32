#include "isochron/Isl/Context.h"
#include "isochron/Support/Rationing.h"
#include "isochron/Support/Refusal.h"
#include "isl/options.h"

using namespace isochron;

IslContext isochron::makeIslContext() {
  IslContext Ctx(isl_ctx_alloc(), isl_ctx_free);
  isl_options_set_on_error(Ctx.get(), ISL_ON_ERROR_CONTINUE);
  return Ctx;
}

Budget::Budget(isl::ctx Context, unsigned long Operations)
    : Ctx(Context.get()), OuterOperations(isl_ctx_get_max_operations(Ctx)),
      OuterFailed(OuterOperations != 0 && failed()) {
  if (OuterFailed)
    return;
  isl_ctx_reset_error(Ctx);
  isl_ctx_reset_operations(Ctx);
  isl_ctx_set_max_operations(Ctx, grantOperations(Operations));
}

Budget::~Budget() {
  if (OuterFailed)
    return;
  isl_ctx_reset_error(Ctx);
  isl_ctx_reset_operations(Ctx);
  isl_ctx_set_max_operations(Ctx, OuterOperations);
}

bool Budget::failed() const {
  return isl_ctx_last_error(Ctx) != isl_error_none;
}

llvm::Error Budget::check(llvm::StringRef Activity) const {
  if (!failed())
    return llvm::Error::success();
  return refuse(Activity + " exceeded its budget of " +
                llvm::Twine(isl_ctx_get_max_operations(Ctx)) + " operations");
}
