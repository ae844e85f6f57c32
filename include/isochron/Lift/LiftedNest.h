/// \file
/// Turns a loop nest in LLVM IR into a Model and the run-time guards under
/// which the model is true.
#ifndef ISOCHRON_LIFT_LIFTEDNEST_H
#define ISOCHRON_LIFT_LIFTEDNEST_H

#include "isochron/Lift/Bindings.h"
#include "isochron/Nonlinear/Folding.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace isochron {

struct NestDescription;

/// One loop, or a run of sibling loops with the code between them. It stays
/// valid while other, disjoint candidates are diverted.
struct Candidate {
  /// The headers of its outermost loops, in the order in which they run.
  llvm::SmallVector<llvm::BasicBlock *, 2> Headers;
  /// Where each of those loops starts in the source.
  llvm::SmallVector<llvm::DebugLoc, 2> Locations;
  /// The depth of its deepest loop: 1 if no loop holds another.
  unsigned Depth = 1;
};

/// The outermost candidates of \p F. Loops that divert() kept as a fall-back
/// are left out.
std::vector<Candidate> findCandidates(llvm::Function &F,
                                      llvm::FunctionAnalysisManager &FAM);

/// What to try when \p C is left unchanged: the parts of a run, or the loops
/// inside a single loop.
std::vector<Candidate> splitCandidate(const Candidate &C,
                                      llvm::FunctionAnalysisManager &FAM);

/// A quick guess at whether \p L reads what it wrote a run-time number of
/// iterations earlier, or divides its counter by a run-time number.
bool mayFold(const llvm::Loop &L);

/// The error of liftNest: the one thing that blocked a nest, and where it is.
/// The text completes "left the loop nest unchanged: ...".
class LiftRefusal : public llvm::ErrorInfo<LiftRefusal> {
public:
  static char ID;

  LiftRefusal(llvm::DebugLoc Location, std::string Cause)
      : Location(std::move(Location)), Cause(std::move(Cause)) {}
  void log(llvm::raw_ostream &OS) const override { OS << Cause; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  llvm::DebugLoc Location; ///< Null without line tables.
  std::string Cause;
};

/// Must be destroyed before the side module given to liftNest.
class LiftedNest {
public:
  struct State;
  explicit LiftedNest(std::unique_ptr<State> S);
  LiftedNest(LiftedNest &&);
  ~LiftedNest();

  Model &model();
  NestDescription describe() const;
  bool isSingleLoop() const;
  /// Whether an innermost loop was cut into rows to spare it a division.
  bool dividesCounter() const;

  /// The models for a run-time lag, or for a stride that makes rows overlap.
  /// Call it before the model is changed.
  llvm::Expected<std::vector<FoldedModel>> fold(FoldingOptions Options);

  /// The types of the live-ins: the host's values, globals included, that the
  /// generated function takes as arguments. divert() supplies the values.
  llvm::SmallVector<llvm::Type *> liveInTypes() const;

  /// Emits the model's parameters from \p LiveIns, cheaply enough for a size
  /// test in the host. Branches to \p Bail if they cannot be had or are out of
  /// range. The builder must be at the end of an unterminated block, and is
  /// left so.
  llvm::SmallVector<llvm::Value *>
  emitParameters(llvm::IRBuilderBase &B, llvm::ArrayRef<llvm::Value *> LiveIns,
                 llvm::BasicBlock *Bail) const;

  /// Emits every guard, those of emitParameters included, in any module. The
  /// code branches to \p Bail, having changed nothing, unless the model holds.
  /// The builder is placed as for emitParameters. The payloads live as long as
  /// this object.
  Bindings emitGuards(llvm::IRBuilderBase &B,
                      llvm::ArrayRef<llvm::Value *> LiveIns,
                      llvm::BasicBlock *Bail) const;

  /// Turns \p Whole, from emitGuards, into the bindings of \p Case. The code
  /// branches to \p Otherwise unless the case applies.
  Bindings emitCase(llvm::IRBuilderBase &B, const FoldedModel &Case,
                    const Bindings &Whole, llvm::BasicBlock *Otherwise) const;

  /// Emits, at the end of an unterminated block, code that either runs the
  /// whole nest and leaves the builder at the end of an unterminated block, or
  /// changes nothing and branches to Original.
  using Replacement = llvm::function_ref<void(
      llvm::IRBuilderBase &B, llvm::ArrayRef<llvm::Value *> LiveIns,
      llvm::BasicBlock *Original)>;

  /// Puts \p Emit's code before the nest, which becomes its fall-back. This is
  /// the only change made to the host; invalidate its analyses afterwards.
  void divert(Replacement Emit);

private:
  std::unique_ptr<State> S;
};

/// Lifts \p C without changing its function. Scratch code goes into \p Side, a
/// module of the same context, target and data layout, and is erased with the
/// result.
llvm::Expected<LiftedNest> liftNest(const Candidate &C,
                                    llvm::FunctionAnalysisManager &FAM,
                                    llvm::Module &Side);

} // namespace isochron

#endif
