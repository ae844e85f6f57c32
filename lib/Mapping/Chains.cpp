#include "KernelDesigner.h"

using namespace isochron;
using namespace isochron::kernel;
using namespace llvm;

/// The longest path to a store from a load that awaits a pair \p Carried.
double KernelDesigner::pathCycles(function_ref<bool(const Pattern &)> Carried,
                                  bool ThroughMemory) const {
  SmallVector<double, 8> Arrival(S.Accesses.size(), -HUGE_VAL);
  const EnclosingLoop *Across = W.find(PlanNode::Lanes);
  for (const Pattern *Open : *W.Loops[*InnerLoop].Open) {
    const Dependence &D = Open->pairs();
    if (D.Sink != Which || D.Kind != Dependence::Flow || !Carried(*Open))
      continue;
    bool Shifts = Across && Open->differsIn(Across->bit());
    // LLVM hands a stored value to the next iteration in a register.
    bool IsInRegister =
        W.IsOriginal || KeptFor.count(P.Accesses[D.SinkAccess].Cell);
    double Wait = IsInRegister     ? 0
                  : !ThroughMemory ? Shifts * ShuffleCycles
                  : Shifts || layoutOf(D.SinkAccess) == Scattered
                      ? 3 * ForwardingCycles
                      : ForwardingCycles;
    Arrival[D.SinkAccess] = std::max(Arrival[D.SinkAccess], Wait);
  }
  SmallVector<double, 32> Ready(S.Body.size(), -HUGE_VAL);
  double Longest = 0;
  // LLVM regroups integer operations, which takes about half off the chain.
  double IntegerCycles = W.IsOriginal ? 0.7 : 1.5;
  for (auto [Op, O] : enumerate(S.Body)) {
    for (unsigned From : O.Operands)
      Ready[Op] = std::max(Ready[Op], Ready[From]);
    if (O.Kind == Operation::Load)
      Ready[Op] = Arrival[O.Ref];
    else if (O.Kind == Operation::Store)
      Longest = std::max(Longest, Ready[Op]);
    else if (O.Cost == Operation::Simple)
      Ready[Op] += O.Type.Kind == ValueType::Float ? 3 : IntegerCycles;
    else if (O.Cost == Operation::Multiply)
      Ready[Op] += 4;
    else if (O.Cost != Operation::Free)
      Ready[Op] += O.Cost == Operation::Divide ? 14 : 2 * CallCycles;
  }
  return Longest;
}

/// The least time from one iteration of the innermost loop to the next.
double KernelDesigner::chainCycles(double Work) const {
  if (!InnerLoop)
    return 0;
  const EnclosingLoop &Loop = W.Loops[*InnerLoop];
  const EnclosingLoop *Jammed = W.find(PlanNode::Jam);
  uint64_t JamBit = Jammed ? Jammed->bit() : 0;
  double Carried = pathCycles(
      [&](const Pattern &Open) {
        return Open.differsIn(Loop.bit()) &&
               !Open.differsIn(JamBit & ~Loop.bit());
      },
      /*ThroughMemory=*/true);
  double Passed =
      (Jam.Width - 1) * pathCycles(
                            [&](const Pattern &Open) {
                              return Open.differsIn(JamBit) &&
                                     !Open.differsIn(Loop.bit() & ~JamBit);
                            },
                            /*ThroughMemory=*/false);
  // A chain through the rows alone overlaps with the next iterations', as far
  // as the core looks ahead.
  if (Jammed == &Loop)
    return Carried + Passed;
  if (Inner.Extent <= 8 * Inner.Width)
    return Carried + 1.2 * Passed;
  return Carried + Passed * (Carried > 0 ? 0.8 : Work / (Work + WindowCycles));
}
