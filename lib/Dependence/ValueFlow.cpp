#include "isochron/Dependence/ValueFlow.h"
#include "llvm/ADT/STLExtras.h"
#include "isl/flow.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long FlowOperations = 30'000'000;

struct Reference {
  const Model *M;
  unsigned Owner, Position;

  const Statement &statement() const { return M->Statements[Owner]; }
  const Access &access() const { return statement().Accesses[Position]; }

  /// Orders the accesses of one instance.
  size_t step() const {
    return statement().Body.empty() ? access().IsWrite
                                    : statement().placeOf(Position);
  }
};

/// Collects the sources of one read.
struct ReadTracer {
  Reference Read;
  ValueFlow &Result;

  void addFlow(const Reference &Write, const isl::map &Pairs) const {
    if (Pairs.is_empty().is_false())
      Result.Flows.push_back({Write.Owner, Read.Owner, Write.Position,
                              Read.Position, Dependence::Flow, 0, false,
                              Pairs.coalesce()});
  }

  void addInput(const isl::map &Cells) const {
    if (Cells.is_empty().is_false())
      Result.Inputs.push_back({Read.Owner, Read.Position, Cells.coalesce()});
  }
};

/// Twice the number of shared loops, plus one if the text has \p First first.
int compareForIsl(void *First, void *Second) {
  const auto &A = *static_cast<Reference *>(First);
  const auto &B = *static_cast<Reference *>(Second);
  unsigned Shared = countSharedLoops(A.statement(), B.statement());
  return 2 * int(Shared) + (A.Owner == B.Owner
                                ? A.step() < B.step()
                                : A.statement().Position[Shared] <
                                      B.statement().Position[Shared]);
}

void traceLastWrites(ReadTracer &Tracer, MutableArrayRef<Reference> Writes) {
  isl_access_info *Info =
      isl_access_info_alloc(Tracer.Read.access().Relation.copy(), &Tracer.Read,
                            compareForIsl, int(Writes.size()));
  for (Reference &Write : Writes)
    Info = isl_access_info_add_source(Info, Write.access().Relation.copy(),
                                      !Write.access().IsUncertain, &Write);
  isl_flow *Flow = isl_access_info_compute_flow(Info);
  isl_flow_foreach(
      Flow,
      [](isl_map *Pairs, int, void *Write, void *Self) {
        static_cast<ReadTracer *>(Self)->addFlow(
            *static_cast<Reference *>(Write), isl::manage(Pairs));
        return isl_stat_ok;
      },
      &Tracer);
  for (int IsCertain : {1, 0})
    Tracer.addInput(isl::manage(isl_flow_get_no_source(Flow, IsCertain)));
  isl_flow_free(Flow);
}

void traceDefinitions(ReadTracer &Tracer, MutableArrayRef<Reference> Writes) {
  isl::map Undefined = Tracer.Read.access().Relation;
  isl::map Readers = Undefined.reverse();
  for (const Reference &Write : Writes) {
    const isl::map &Cells = Write.access().Relation;
    Tracer.addFlow(Write, Cells.apply_range(Readers));
    Undefined = isl::manage(
        isl_map_subtract_range(Undefined.release(), Cells.range().release()));
  }
  Tracer.addInput(Undefined);
}

Expected<ValueFlow>
traceReads(const Model &M,
           function_ref<void(ReadTracer &, MutableArrayRef<Reference>)> Trace) {
  std::vector<Reference> Reads;
  std::vector<std::vector<Reference>> Writes(M.Arrays.size());
  for (auto [Which, S] : enumerate(M.Statements))
    for (auto [Position, A] : enumerate(S.Accesses))
      (A.IsWrite ? Writes[A.Array] : Reads)
          .push_back({&M, unsigned(Which), unsigned(Position)});

  Budget Work(M.Ctx.get(), FlowOperations);
  ValueFlow Result;
  for (const Reference &Read : Reads) {
    ReadTracer Tracer{Read, Result};
    Trace(Tracer, Writes[Read.access().Array]);
  }
  auto IsImpossible = [&](const isl::map &Pairs) {
    return Pairs.intersect_params(M.Context).is_empty().is_true();
  };
  erase_if(Result.Flows, [&](auto &D) { return IsImpossible(D.Relation); });
  erase_if(Result.Inputs, [&](auto &In) { return IsImpossible(In.Cells); });
  if (Error E = Work.check("finding the flow of values"))
    return E;
  return Result;
}

} // namespace

Expected<ValueFlow> isochron::findLastWrites(const Model &M) {
  return traceReads(M, traceLastWrites);
}

Expected<ValueFlow> isochron::findDefinitions(const Model &M) {
  return traceReads(M, traceDefinitions);
}
