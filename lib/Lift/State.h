/// \file
/// All that a LiftedNest keeps.
#ifndef ISOCHRON_LIFT_STATE_H
#define ISOCHRON_LIFT_STATE_H

#include "Guards.h"
#include "isochron/Lift/LiftedNest.h"

namespace isochron {

struct LiftedNest::State {
  State(const lift::NestRegion &Region, llvm::Module &Side)
      : Region(Region), Nest(Region, Side) {}

  Model M{makeIslContext()};
  lift::NestRegion Region;
  lift::Scratch Nest;
  lift::Evaluator Values{Nest};
  lift::NameTable Names;
  lift::Spaces Isl{M.Ctx.get(), Nest, Values, Names};
  /// Made once the nest is in normal form.
  std::optional<lift::Arrays> Memory;
  lift::OperationTables Tables;
  /// The model's parameters, as positions in Isl.parameters().
  llvm::SmallVector<unsigned> Parameters;
  lift::GuardPlan Guards;
};

} // namespace isochron

#endif
