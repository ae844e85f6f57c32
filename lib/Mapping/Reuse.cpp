#include "KernelDesigner.h"

using namespace isochron;
using namespace isochron::kernel;
using namespace llvm;

bool KernelDesigner::mayKeep(unsigned Access, const EnclosingLoop &Loop) const {
  uint64_t Gangs = 0;
  for (const EnclosingLoop &Other : W.Loops)
    if (Other.Step != PlanNode::Serial)
      Gangs |= Other.bit();
  unsigned Cell = P.Accesses[Access].Cell;
  return none_of(*Loop.Open, [&](const Pattern *Open) {
    bool From = P.Accesses[Open->pairs().SourceAccess].Cell == Cell;
    bool To = P.Accesses[Open->pairs().SinkAccess].Cell == Cell;
    return From != To || (From && Open->differsIn(Gangs));
  });
}

void KernelDesigner::chooseKept() {
  for (auto [Position, Op] : enumerate(S.Body)) {
    if (Op.Kind != Operation::Store || !P.Accesses[Op.Ref].IsAlwaysTouched ||
        P.Accesses[Op.Ref].HasOtherName)
      continue;
    // A register takes the place of one store.
    unsigned Cell = P.Accesses[Op.Ref].Cell;
    if (count_if(S.Body, [&](const Operation &Other) {
          return Other.Kind == Operation::Store &&
                 P.Accesses[Other.Ref].Cell == Cell;
        }) > 1)
      continue;
    std::optional<unsigned> Outermost;
    double Iterations = 1;
    for (unsigned L = W.Loops.size(); L-- > 0;) {
      const EnclosingLoop &Loop = W.Loops[L];
      if (Loop.Step != PlanNode::Serial || !Loop.HasOneStatement ||
          movesAlong(P.Accesses[Op.Ref], Motions[L].Direction) ||
          !mayKeep(Op.Ref, Loop))
        break;
      if (Motions[L].Direction.empty())
        continue;
      Outermost = L;
      Iterations *= Loop.Extent;
    }
    if (!Outermost)
      continue;
    Result.Kept.emplace_back(Position, *Outermost);
    KeptFor[Cell] = Iterations;
  }
}

/// Whether \p Op has the same value at the start of the tile as in its place.
bool KernelDesigner::isStable(unsigned Op) const {
  const Operation &O = S.Body[Op];
  if (O.Predicate || O.Offset || O.Kind == Operation::Store)
    return false;
  if (O.Kind == Operation::Load) {
    for (auto [Index, Other] : enumerate(S.Accesses))
      if (Other.IsWrite && P.Accesses[Index].Cell == P.Accesses[O.Ref].Cell)
        return false;
    // An instance's own stores are no dependence, so they are ruled out here.
    for (const Operation &Earlier : ArrayRef(S.Body).take_front(Op))
      if (Earlier.Kind == Operation::Store &&
          S.Accesses[Earlier.Ref].Array == S.Accesses[O.Ref].Array)
        return false;
    return none_of(*W.OpenInTile, [&](const Pattern *Open) {
      return Open->pairs().Sink == Which && Open->pairs().SinkAccess == O.Ref;
    });
  }
  return all_of(O.Operands, [&](unsigned From) { return isStable(From); });
}

/// The size of the buffer that would hold \p Op for one tile.
double KernelDesigner::packedElements(unsigned Op) const {
  double Elements = 1;
  for (auto [Loop, Along] : zip(W.Loops, Motions))
    if (P.OperationIterators[Op] & Along.Iterators)
      Elements *= W.TileExtents[Loop.Row];
  return Elements;
}

bool KernelDesigner::gainsFromPacking(unsigned Op) const {
  const Operation &O = S.Body[Op];
  if (O.Type.Bits < 8 || !moves(Op, Inner))
    return false;
  double Reuse = 1;
  for (auto [Loop, Along] : zip(W.Loops, Motions))
    if (Along.Iterators && !(P.OperationIterators[Op] & Along.Iterators))
      Reuse *= W.TileExtents[Loop.Row] / Along.Width;
  if (Reuse < 3 || packedElements(Op) * O.Type.Bits / 8 >
                       static_cast<double>(Target.L2Bytes))
    return false;
  if (O.Kind == Operation::Compute)
    return (O.Cost != Operation::Free ||
            any_of(O.Operands,
                   [&](unsigned From) { return gainsFromPacking(From); })) &&
           isStable(Op);
  if (O.Kind != Operation::Load || !isStable(Op))
    return false;
  if (layoutOf(O.Ref) > Consecutive)
    return true;
  return jumps(O.Ref);
}

void KernelDesigner::choosePacked() {
  // Bodies share subexpressions, and the tests above recurse.
  constexpr unsigned LongestPackedBody = 48;
  bool MayPack = W.OpenInTile && S.Body.size() <= LongestPackedBody;
  for (unsigned Op = S.Body.size(); Op-- > 0;) {
    const Operation &O = S.Body[Op];
    if (O.Kind == Operation::Store || O.Cost == Operation::Call)
      IsNeeded.set(Op);
    if (!IsNeeded[Op])
      continue;
    if (MayPack && gainsFromPacking(Op)) {
      IsPacked.set(Op);
      Result.Packed.push_back(Op);
      continue;
    }
    for (unsigned From : O.inputs())
      IsNeeded.set(From);
  }
}

/// Whether the tile itself brings in the cells of \p Access.
bool KernelDesigner::isMadeInTile(unsigned Access) const {
  return W.OpenInTile && any_of(*W.OpenInTile, [&](const Pattern *Open) {
           const Dependence &D = Open->pairs();
           return D.Kind == Dependence::Flow && D.Source < Which &&
                  D.Sink == Which && D.SinkAccess == Access;
         });
}

/// Lists one access for each row of a large array that the statement walks.
void KernelDesigner::findStreams() {
  auto IsInOneRow = [&](unsigned L, unsigned R) {
    return S.Accesses[L].Array == S.Accesses[R].Array &&
           P.Accesses[L].Slopes == P.Accesses[R].Slopes &&
           equal(drop_end(P.Accesses[L].Constants),
                 drop_end(P.Accesses[R].Constants));
  };
  for (unsigned Op : IsNeeded.set_bits()) {
    const Operation &O = S.Body[Op];
    if (!O.isAccess() || IsPacked[Op] || O.Offset ||
        Space.N.M.Arrays[S.Accesses[O.Ref].Array].IsTemporary ||
        S.Accesses[O.Ref].Subscripts.empty() || !moves(Op, Inner) ||
        jumps(O.Ref) || isMadeInTile(O.Ref))
      continue;
    unsigned Moving = count_if(
        Motions, [&](const Motion &Along) { return moves(Op, Along); });
    if (Moving >= std::min(2U, S.depth()) &&
        none_of(Result.Streams, [&](unsigned Listed) {
          return IsInOneRow(S.Body[Listed].Ref, O.Ref);
        }))
      Result.Streams.push_back(Op);
  }
}
