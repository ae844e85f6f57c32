#include "isochron/Plugin/GeneratedCode.h"
#include "isochron/Plugin/EmbeddedRuntime.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace isochron {

std::unique_ptr<Module> makeSideModule(const Module &Like) {
  auto Side = std::make_unique<Module>("isochron", Like.getContext());
  Side->setTargetTriple(Like.getTargetTriple());
  Side->setDataLayout(Like.getDataLayout());
  return Side;
}

constexpr char GeneratedMark[] = "isochron-generated";

bool isGenerated(const Function &F) { return F.hasFnAttribute(GeneratedMark); }

Function *GeneratedCode::adopt(std::unique_ptr<Module> Code, Function &Entry,
                               Function &Host, DebugLoc Location) {
  Function *Declaration = Function::Create(
      Entry.getFunctionType(), GlobalValue::ExternalLinkage,
      Host.getName() + ".isochron." + Twine(Nests.size()), Host.getParent());
  Declaration->setDoesNotThrow();
  // Names that say where the code came from, for profiles and backtraces.
  for (Function &F : *Code)
    if (!F.isDeclaration() && &F != &Entry)
      F.setName(Declaration->getName() + "." + F.getName());
  Entry.setName(Declaration->getName());
  Nests.push_back({std::move(Code), std::move(Location)});
  return Declaration;
}

/// Links what \p M needs of \p Source; returns the new functions, now internal.
static SmallVector<Function *> linkNeeded(Linker &Into, Module &M,
                                          std::unique_ptr<Module> Source) {
  // The linker appends, and replaces a declaration by a new function.
  auto Defined = make_filter_range(
      reverse(M), [](Function &F) { return !F.isDeclaration(); });
  Function *LastOld = Defined.empty() ? nullptr : &*Defined.begin();
  if (Into.linkInModule(std::move(Source), Linker::LinkOnlyNeeded))
    reportFatalInternalError("isochron: generated code does not link");

  SmallVector<Function *> Added;
  for (Function &F : reverse(M)) {
    if (&F == LastOld)
      break;
    if (F.isDeclaration())
      continue;
    F.setLinkage(GlobalValue::InternalLinkage);
    F.addFnAttr(GeneratedMark);
    F.addFnAttr(Attribute::NoInline);
    Added.push_back(&F);
  }
  return Added;
}

/// LLVM 22's x86 back end turns a masked store of one known lane into a scalar
/// store, and forgets a truncation that it has folded into it.
static void unmaskLoneStores(Function &F) {
  using namespace PatternMatch;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Value *Lanes = nullptr, *Address = nullptr;
    Constant *Mask = nullptr;
    if (!match(&I, m_Intrinsic<Intrinsic::masked_store>(
                       m_Value(Lanes), m_Value(Address), m_ImmConstant(Mask))))
      continue;
    auto *Ty = cast<FixedVectorType>(Lanes->getType());
    auto Active = to_vector(
        make_filter_range(seq(Ty->getNumElements()), [&](unsigned Lane) {
          return Mask->getAggregateElement(Lane)->isOneValue();
        }));
    if (Active.size() != 1)
      continue;
    IRBuilder<> B(&I);
    B.CreateAlignedStore(
        B.CreateExtractElement(Lanes, Active.front()),
        B.CreateConstGEP1_64(Ty->getElementType(), Address, Active.front()),
        Align(1));
    I.eraseFromParent();
  }
}

/// It also pads a short vector's divisor with undefined lanes, and may then
/// take the whole result to be undefined.
static void widenShortDivisions(Function &F) {
  constexpr unsigned FullBits = 128;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Ty = dyn_cast<FixedVectorType>(I.getType());
    if (!Ty || !I.isIntDivRem() || Ty->getPrimitiveSizeInBits() >= FullBits)
      continue;
    auto Op = static_cast<Instruction::BinaryOps>(I.getOpcode());
    bool IsSigned = Op == Instruction::SDiv || Op == Instruction::SRem;
    Type *Wide = Ty->getWithNewBitWidth(FullBits / Ty->getNumElements());
    IRBuilder<> B(&I);
    Value *Dividend = B.CreateIntCast(I.getOperand(0), Wide, IsSigned);
    Value *Divisor = B.CreateIntCast(I.getOperand(1), Wide, IsSigned);
    I.replaceAllUsesWith(
        B.CreateTrunc(B.CreateBinOp(Op, Dividend, Divisor), Ty));
    I.eraseFromParent();
  }
}

/// Link-time optimisation will see \p F again.
static void protectFromOptimisers(Function &F, FunctionAnalysisManager &FAM) {
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    addStringMetadataToLoop(L, "llvm.loop.isvectorized", 1);
    L->setLoopAlreadyUnrolled();
  }
}

/// The back end's strength reduction takes longer over a loop than all other
/// passes together, and gangs run no faster for it. This leaves it nothing to
/// do: addresses are computed from an opaque copy of each counter, which costs
/// no instruction.
static void hideCounters(Function &F, FunctionAnalysisManager &FAM) {
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    BasicBlock *Header = L->getHeader();
    IRBuilder<> B(Header, Header->getFirstInsertionPt());
    for (PHINode &Counter : Header->phis()) {
      if (!Counter.getType()->isIntegerTy(64))
        continue;
      // The back end would move a freeze of the counter itself out of the loop.
      Value *Cast = B.Insert(new BitCastInst(&Counter, Counter.getType()));
      Counter.replaceUsesWithIf(B.CreateFreeze(Cast), [&](Use &U) {
        return U.getUser() != Cast &&
               !is_contained(Counter.incoming_values(), U.getUser());
      });
    }
  }
}

/// Whether an address may be a base, a scaled index and a displacement, so that
/// strength reduction would gain nothing.
static bool addsIndicesForFree(Function &F, FunctionAnalysisManager &FAM) {
  constexpr int64_t Displacement = 64, Scale = 8;
  return FAM.getResult<TargetIRAnalysis>(F).isLegalAddressingMode(
      Type::getDoubleTy(F.getContext()), /*BaseGV=*/nullptr, Displacement,
      /*HasBaseReg=*/true, Scale);
}

/// Has debuggers and profilers put all of \p F at the nest's first line.
static void attachLocation(Function &F, const DILocation &Nest) {
  DICompileUnit *Unit = Nest.getScope()->getSubprogram()->getUnit();
  DIBuilder Info(*F.getParent(), /*AllowUnresolved=*/false, Unit);
  DISubprogram *Scope = Info.createFunction(
      Nest.getFile(), F.getName(), "", Nest.getFile(), Nest.getLine(),
      Info.createSubroutineType(Info.getOrCreateTypeArray({})), Nest.getLine(),
      DINode::FlagArtificial,
      DISubprogram::toSPFlags(/*IsLocalToUnit=*/true, /*IsDefinition=*/true,
                              /*IsOptimized=*/true));
  F.setSubprogram(Scope);
  Info.finalizeSubprogram(Scope);
  DebugLoc Location =
      DILocation::get(F.getContext(), Nest.getLine(), Nest.getColumn(), Scope);
  for (Instruction &I : instructions(F))
    I.setDebugLoc(Location);
}

bool GeneratedCode::linkInto(Module &M, FunctionPassManager &CleanUp,
                             FunctionAnalysisManager &FAM) {
  if (Nests.empty())
    return false;
  TimeTraceScope Scope("Isochron clean-up");
  Linker Into(M);
  for (Nest &N : Nests)
    for (Function *F : linkNeeded(Into, M, std::move(N.Code))) {
      FAM.invalidate(*F, CleanUp.run(*F, FAM));
      unmaskLoneStores(*F);
      widenShortDivisions(*F);
      protectFromOptimisers(*F, FAM);
      if (addsIndicesForFree(*F, FAM))
        hideCounters(*F, FAM);
      if (N.Location)
        attachLocation(*F, *N.Location.get());
    }
  Nests.clear();
  linkNeeded(Into, M, loadRuntime(M));
  return true;
}

} // namespace isochron
