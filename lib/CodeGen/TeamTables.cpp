#include "TeamTables.h"
#include "Bounds.h"
#include "Workspace.h"
#include "isochron/Check/StorageReuse.h"
#include "isochron/Lift/Branches.h"
#include "isochron/Model/Printer.h"
#include "isochron/Runtime/Phases.h"

using namespace isochron;
using namespace llvm;

static isl::set valuesOf(const Model &M, unsigned S, ArrayRef<Row> Rows) {
  return pointsIn(M, S, Rows);
}

TeamTables::TeamTables(const Model &M, const Plan &P)
    : M(M), Phases(listPhases(P.Root)), PhaseOf(findPhaseOfEach(M, Phases)) {
  if (!hasTeam())
    return;
  unsigned Hottest = findHottest(M, P);
  ArrayRef<Row> Outer = Phases[PhaseOf[Hottest]].Outer;
  for (unsigned Dim = 0; Dim < Outer.size(); ++Dim)
    Loops.push_back(
        boundsOf(valuesOf(M, Hottest, Outer), Dim, simpleContext(M)));
  int64_t Threaded = 0, Waiting = 0;
  for (const PhaseSite &Site : Phases) {
    addToAxis(*Site.Node);
    if (Site.Outer.size() < Outer.size())
      continue;
    Threaded += Site.Node->IsThreaded;
    Waiting += !Site.Node->InTeam->Waits.empty();
  }
  StepsPerTrip = std::max(Threaded, Waiting);
}

void TeamTables::addToAxis(const PlanNode &Node) {
  const Phase &Share = *Node.InTeam;
  auto [Number, IsNew] = AxisNumbers.try_emplace(Share.Axis, Axes.size());
  if (IsNew) {
    Row Owner = ownerOf(*Phases[PhaseOf[Share.Axis]].Node);
    Axes.push_back(
        {boundsOf(valuesOf(M, Share.Axis, Owner), 0, simpleContext(M))});
  }
  if (Share.Sign == 0)
    return;
  Axis &Line = Axes[Number->second];
  int64_t Grain = Node.Extents[Share.OwnerRow].Grain;
  if (Line.Grain == 1 ||
      (Grain > 1 && is_contained(Node.Statements, Share.Axis)))
    Line.Grain = Grain;
  Line.IsUneven |= Share.IsUneven;
  Line.IsHeavy |= Node.IsThreaded;
}

Constant *TeamTables::describeNest(IRBuilderBase &B, Function *Body) const {
  bool HasNeedlessPipeline = any_of(Phases, [](const PhaseSite &Site) {
    return Site.Node->InTeam->StageRow && hasParallelRow(*Site.Node);
  });
  return emitRecord(B, ".team",
                    {Body, B.getInt64(Axes.size()), B.getInt64(Phases.size()),
                     B.getInt64(HasNeedlessPipeline)});
}

Value *TeamTables::emitAxes(IRBuilderBase &B, Evaluator &Values) const {
  SmallVector<Value *> Fields;
  for (const Axis &Line : Axes)
    Fields.append({Values.emit(Line.Ends.Low), Values.emit(Line.Ends.High),
                   B.getInt64(Line.Grain), B.getInt64(Line.IsUneven),
                   B.getInt64(Line.IsHeavy)});
  assert(Fields.size() * 8 == Axes.size() * sizeof(runtime::Axis));
  Value *Slot = emitSlot(B, ArrayType::get(B.getInt64Ty(), Fields.size()));
  for (auto [Position, Field] : enumerate(Fields))
    B.CreateStore(Field, B.CreateConstGEP1_64(B.getInt64Ty(), Slot, Position));
  return Slot;
}

Value *TeamTables::emitSteps(IRBuilderBase &B, Evaluator &Values) const {
  Value *Steps = B.getInt64(StepsPerTrip);
  for (const Interval &Loop : Loops) {
    Value *Low = Values.emit(Loop.Low);
    Value *Span = B.CreateSub(Values.emit(Loop.High), Low);
    Steps = B.CreateMul(Steps, B.CreateAdd(Span, B.getInt64(1)));
  }
  return Steps;
}

Constant *TeamTables::describePhase(IRBuilderBase &B,
                                    const PlanNode &Node) const {
  const Phase &Share = *Node.InTeam;
  SmallVector<Constant *> Waits;
  for (const Phase::Wait &W : Share.Waits)
    Waits.append({B.getInt64(PhaseOf[W.Source]),
                  B.getInt64(W.Reach.value_or(runtime::Everywhere))});
  return emitRecord(
      B, ".phase",
      {B.getInt64(PhaseOf[Node.Statements.front()]),
       B.getInt64(AxisNumbers.at(Share.Axis)), B.getInt64(Share.Sign),
       B.getInt64(Share.OwnerRow),
       B.getInt64(Share.StageRow ? *Share.StageRow : runtime::NoRow),
       B.getInt64(Node.IsThreaded), B.getInt64(Share.Waits.size()),
       emitRecord(B, ".waits", Waits)});
}

Value *TeamTables::emitOffset(Evaluator &Values, const PlanNode &Node) const {
  const AffineForm &Offset = Node.InTeam->Offset;
  Linear Sum;
  Sum.Constant = Offset.Constant;
  for (auto [Name, Factor] : zip(parameterNames(M), Offset.Parameters))
    Sum.add(Linear::of(Values.valueOf(Name)), Factor);
  return Values.emit(Sum);
}
