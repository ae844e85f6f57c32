/// \file
/// Emits one statement for every member of the current gang.
#ifndef ISOCHRON_LIB_CODEGEN_STEPEMITTER_H
#define ISOCHRON_LIB_CODEGEN_STEPEMITTER_H

#include "Memory.h"
#include "Program.h"

namespace isochron {

/// Where the program's heap buffers are, from the start of their area.
struct BufferLayout {
  llvm::Value *Offset = nullptr;
  ArrayBinding Shape;
  /// For each dimension that spans the whole nest, its least subscript.
  llvm::SmallVector<llvm::Value *, 3> Origins;
};

/// What the functions of one nest share.
struct NestContext {
  const Model &M;
  const Program &Code;
  const Bindings &Values;
  const Machine &Target;
  std::map<const Buffer *, BufferLayout> Layouts;
  llvm::Value *SharedArea = nullptr;
};

llvm::Type *typeOf(llvm::IRBuilderBase &B, ValueType Ty);

class StepEmitter {
public:
  StepEmitter(llvm::IRBuilderBase &B, const NestContext &Nest,
              Evaluator &Values, llvm::Value *PrivateArea);

  /// \p Call is a leaf of the syntax tree: a step's name and its iterators.
  void emit(const isl::ast_expr &Call);

  /// Runs \p Loop with the cells that the operations \p Stores of \p Call write
  /// held in registers. \p Runs gives, for a member, the lanes that will write
  /// them; null for all.
  void keepAround(const isl::ast_expr &Call, llvm::ArrayRef<unsigned> Stores,
                  llvm::function_ref<llvm::Value *(Member)> Runs,
                  llvm::function_ref<void()> Loop);
  bool isKeeping() const { return !Registers.empty(); }

  /// How many of the current gang's lanes come before the first one at which
  /// \p Call stores an aligned vector; null if it stores no vector to an array
  /// of the program.
  llvm::Value *countUnalignedLanes(const isl::ast_expr &Call);

  /// Notes where the gang that \p Loop is about to run starts; null when it
  /// ends.
  void startGang(const PlanNode *Loop, llvm::Value *First);

  /// Call at every branch and join.
  void forget();

private:
  struct Register {
    llvm::AllocaInst *Slot;
    /// The gang's mask when it was filled.
    llvm::Value *Mask;
  };

  const Step &enter(const isl::ast_expr &Call);
  llvm::Value *differs(llvm::Value *Left, llvm::Value *Right);
  void emitByRegion(const Step &S);
  void emitAfresh(const Step &S);
  void emitMembers(const Step &S);
  void transposeBlocks(const Step &S, Operation::Opcode Kind);
  Location locate(const Step &S, const Operation &Op, Member Of);
  const Register *findRegister(const Step &S, const Operation &Op,
                               Member Of) const;
  llvm::Value *emitOperation(const Step &S, const Operation &Op, Member Of,
                             llvm::ArrayRef<llvm::Value *> Earlier);
  llvm::Value *emitCompute(const Operation &Op,
                           llvm::ArrayRef<llvm::Value *> Earlier,
                           llvm::Value *Mask);

  llvm::IRBuilderBase &B;
  const NestContext &Nest;
  Evaluator &Values;
  llvm::Value *PrivateArea;
  Memory Cells;
  bool IsInterior = false;
  llvm::DenseMap<const PlanNode *, llvm::Value *> GangStarts;
  llvm::DenseMap<const Buffer *, llvm::Value *> StackBuffers;
  /// By cell, row and vector.
  std::map<std::array<unsigned, 3>, Register> Registers;
  std::map<llvm::SmallVector<const llvm::Value *, 5>, llvm::Value *> Computed;
};

} // namespace isochron

#endif
