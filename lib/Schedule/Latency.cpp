#include "isochron/Schedule/Latency.h"
#include "isochron/Schedule/PermutableBand.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;

static constexpr unsigned long LatencyOperations = 5'000'000;

std::vector<Row> isochron::findRowsOf(const ScheduleNode &Root,
                                      unsigned Which) {
  std::vector<Row> Rows;
  for (const Row &R : Root.Rows)
    Rows.push_back({{Which, R.at(Which)}});
  for (const ScheduleNode &Child : Root.Children)
    if (llvm::binary_search(Child.Statements, Which))
      llvm::append_range(Rows, findRowsOf(Child, Which));
  return Rows;
}

StatementTiming isochron::measureTiming(const Model &M,
                                        const ScheduleNode &Root,
                                        unsigned Which) {
  unsigned Parallel = countFreeDimensions(M, Which, findRowsOf(Root, Which));
  return {countFreeDimensions(M, Which, {}) - Parallel, Parallel};
}

llvm::Expected<isl::pw_aff> isochron::measureLatency(const Model &M,
                                                     const Row &R) {
  Budget Work(M.Ctx.get(), LatencyOperations);
  isl::set Times =
      isl::manage(isl_set_empty(isl_space_set_alloc(M.Ctx.get(), 0, 1)));
  for (const auto &[Which, Form] : R) {
    const Statement &S = M.Statements[Which];
    Times = Times.unite(
        S.Domain.apply(isl::manage(isl_map_from_aff(Form.on(S).release()))));
    Times = Times.intersect_params(M.Context).coalesce();
  }
  if (isl_set_is_bounded(Times.get()) == isl_bool_false)
    return refuse("its latency is unbounded");
  isl::pw_aff Steps = Times.dim_max(0).sub(Times.dim_min(0));
  Steps = Steps.add_constant(1).coalesce();
  if (llvm::Error Failure = Work.check("measuring the latency"))
    return Failure;
  return Steps;
}
