/// \file
/// Emits an isl syntax tree for a gang of iterations at once.
///
/// The tree has ordinary loops. One that the plan jams or puts in lanes takes
/// several values per trip, and everything inside runs for all of them
/// together. Where their control flow differs, as along the diagonal of a
/// triangle, the common part still runs together; the rest runs row by row, and
/// under masks.
#ifndef ISOCHRON_LIB_CODEGEN_LOOPEMITTER_H
#define ISOCHRON_LIB_CODEGEN_LOOPEMITTER_H

#include "StepEmitter.h"
#include "isochron/Lift/Branches.h"

namespace isochron {

class LoopEmitter {
public:
  /// Emits a call of the tile walker, once its arguments are bound.
  using TileEmission = llvm::function_ref<void(const TileCall &)>;

  LoopEmitter(llvm::IRBuilderBase &B, const NestContext &Nest,
              Evaluator &Values, llvm::Value *PrivateArea,
              TileEmission EmitTiles = nullptr);

  void emit(const isl::ast_node &Node) { emitNode(Node, {}); }

private:
  /// What the marks above a node ask of it.
  struct Marks {
    /// The plan of the next loop.
    const PlanNode *Loop = nullptr;
    /// Stores to keep in registers, from the first loop that allows it.
    llvm::ArrayRef<OperationRef> Kept;
  };
  struct Loop;
  struct Range {
    llvm::Value *Low, *High;
  };

  void emitNode(const isl::ast_node &Node, Marks Above);
  void emitLeaf(const isl::ast_expr &Call);
  void emitCondition(const isl::ast_node &Node, Marks Above);
  void emitFor(const isl::ast_node &Node, Marks Above);
  bool emitKeeping(const isl::ast_node &Node, Marks Above);
  void emitDivergent(const Loop &L);
  void emitRemainder(const Loop &L, Range Limits);
  void emitMasked(const Loop &L, Range Limits);
  void emitUniform(const Loop &L, Range Bounds);
  void emitAligned(const Loop &L, Range Bounds);
  void emitLanes(const Loop &L, Range Bounds);
  void emitBody(const Loop &L, llvm::Value *First, const Gang &Inside);

  void branch(llvm::Value *Condition, Emission Then, Emission Else = nullptr);
  void withGang(const Gang &Inside, Emission Body);
  void forEachRow(Emission Body);
  void forEachLane(Emission Body);
  void underMasks(llvm::function_ref<llvm::Value *(Member)> Condition,
                  Emission Body);

  llvm::IRBuilderBase &B;
  const NestContext &Nest;
  Evaluator &Values;
  StepEmitter Steps;
  TileEmission EmitTiles;
  /// In code that runs rarely or briefly, gangs are kept small.
  bool IsRemainder = false;
};

} // namespace isochron

#endif
