#include "isochron/Placement/Volume.h"

using namespace isochron;
using namespace llvm;

static constexpr unsigned long VolumeOperations = 100'000'000;

isl::map isochron::findMessages(const PlacementProblem &Problem,
                                ArrayRef<Row> Space, const Transfer &T) {
  return T.Readers.apply_range(applyRows(Problem.Sites, T.To, Space).as_map())
      .subtract(applyRows(Problem.Sites, T.From, Space).as_map());
}

Expected<PointCount> isochron::countMessages(const PlacementProblem &Problem,
                                             ArrayRef<Row> Space,
                                             const Transfer &T) {
  Budget Work(T.Readers.ctx(), VolumeOperations);
  return PointCount::of(findMessages(Problem, Space, T).wrap());
}
