#include "GpuModule.h"
#include "NestValues.h"
#include "Workspace.h"
#include "isochron/Lift/Branches.h"
#include "isochron/Runtime/Gpu/Offload.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace isochron;
using namespace llvm;

namespace {
constexpr char BarrierName[] = "isochron_gpu_barrier";
/// The block, the thread and shared memory.
constexpr unsigned NumPlaceArguments = 3;
constexpr unsigned SharedAddressSpace = 3;
} // namespace

void isochron::emitBarrier(IRBuilderBase &B) {
  // The emulator tells barriers apart by this number.
  Function *Declared =
      B.GetInsertBlock()->getModule()->getFunction(BarrierName);
  Value *Site = B.getInt32(Declared ? Declared->getNumUses() + 1 : 1);
  cast<CallInst>(callRuntime(B, BarrierName, B.getVoidTy(), Site))
      ->setConvergent();
}

/// Moves the body of \p Draft to a function that takes each of the host's
/// values as a pointer or an i64, and emits those into \p Arguments.
static Function *captureArguments(IRBuilderBase &B, Function &Draft,
                                  SmallVectorImpl<Value *> &Arguments) {
  Captures Captured = findCaptures(&Draft);
  SmallVector<Type *> Types(Draft.getFunctionType()->params());
  auto BitsOf = [&](Value *V) {
    return B.getIntNTy(V->getType()->getScalarSizeInBits());
  };
  for (Value *V : Captured.keys()) {
    Arguments.push_back(
        V->getType()->isPointerTy()
            ? V
            : B.CreateZExt(B.CreateBitCast(V, BitsOf(V)), B.getInt64Ty()));
    Types.push_back(Arguments.back()->getType());
  }
  Function *Kernel =
      Function::Create(FunctionType::get(B.getVoidTy(), Types, false),
                       GlobalValue::InternalLinkage, "", Draft.getParent());
  Kernel->takeName(&Draft);
  Kernel->setDoesNotThrow();
  Kernel->splice(Kernel->end(), &Draft);
  for (auto [Old, New] : zip(Draft.args(), Kernel->args()))
    Old.replaceAllUsesWith(&New);
  Draft.eraseFromParent();

  IRBuilder<> AtEntry(&Kernel->getEntryBlock().front());
  for (auto [Entry, Passed] :
       zip(Captured, drop_begin(Kernel->args(), NumPlaceArguments))) {
    Value *Copy = &Passed;
    if (!Copy->getType()->isPointerTy())
      Copy =
          AtEntry.CreateBitCast(AtEntry.CreateTrunc(Copy, BitsOf(Entry.first)),
                                Entry.first->getType());
    for (Use *Operand : Entry.second)
      Operand->set(Copy);
  }
  return Kernel;
}

static GlobalVariable *makeGlobal(Module &Into, Type *Ty, const Twine &Name) {
  return new GlobalVariable(Into, Ty, /*isConstant=*/false,
                            GlobalValue::PrivateLinkage,
                            Constant::getNullValue(Ty), Name);
}

static Constant *makeConstant(Module &Into, Constant *Content) {
  return new GlobalVariable(Into, Content->getType(), /*isConstant=*/true,
                            GlobalValue::PrivateLinkage, Content,
                            "isochron.gpu.data");
}

static Constant *makeString(Module &Into, StringRef Text) {
  return makeConstant(Into,
                      ConstantDataArray::getString(Into.getContext(), Text));
}

GpuModule::GpuModule(Function &Host, bool Fuses, DeviceNeeds Needs)
    : Host(Host), Fuses(Fuses), Needs(Needs) {
  IRBuilder<> B(Host.getContext());
  Type *Pointer = B.getPtrTy(), *Int = B.getInt64Ty();
  static_assert(sizeof(gpu::Module) == 5 * 8);
  Descriptor = makeGlobal(*Host.getParent(),
                          StructType::get(Pointer, Pointer, Int, Int, Int),
                          "isochron.gpu.module");
}

void GpuModule::emitLaunch(IRBuilderBase &B, Value *Region, Value *Blocks,
                           Value *NeedsHost, KernelShape Shape,
                           function_ref<void(const ThreadPlace &)> Body) {
  std::string Name = "kernel" + std::to_string(Kernels.size());
  if (Shape.Line)
    Name += "_line" + std::to_string(Shape.Line);
  Type *Pointer = B.getPtrTy(), *Int = B.getInt64Ty();
  Function *Draft = Function::Create(
      FunctionType::get(B.getVoidTy(),
                        {B.getInt32Ty(), B.getInt32Ty(), Pointer}, false),
      GlobalValue::InternalLinkage, Name + ".body", Host.getParent());
  {
    IRBuilderBase::InsertPointGuard Resume(B);
    B.SetInsertPoint(BasicBlock::Create(B.getContext(), "entry", Draft));
    Body({B.CreateZExt(Draft->getArg(0), Int),
          B.CreateZExt(Draft->getArg(1), Int), Draft->getArg(2)});
    B.CreateRetVoid();
  }
  pinArithmetic(*Draft, Fuses, NeedsHost);
  SmallVector<Value *> Arguments;
  Function *Code = captureArguments(B, *Draft, Arguments);

  static_assert(sizeof(gpu::Kernel) == 7 * 8);
  Type *Fields = StructType::get(Pointer, Pointer, Int, Int, Int, Int, Pointer);
  Kernels.push_back(
      {Name, Shape, Code,
       makeGlobal(*Host.getParent(), Fields, "isochron.gpu." + Name)});
  Value *Slots = emitSlot(B, ArrayType::get(Int, Arguments.size()));
  for (auto [Which, V] : enumerate(Arguments))
    B.CreateStore(V, B.CreateConstGEP1_64(Int, Slots, Which));
  callRuntime(B, "isochron_gpu_launch", B.getVoidTy(),
              {Region, Kernels.back().Descriptor, Blocks, Slots});
}

static bool isBarrier(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == BarrierName;
}

/// Replaces \p Body by a PTX entry point.
static void makeEntry(Function &Body, StringRef Name,
                      GpuModule::KernelShape Shape) {
  Module &Device = *Body.getParent();
  IRBuilder<> B(Device.getContext());
  Function *Entry = Function::Create(
      FunctionType::get(
          B.getVoidTy(),
          Body.getFunctionType()->params().drop_front(NumPlaceArguments),
          false),
      GlobalValue::ExternalLinkage, Name, Device);
  Entry->setCallingConv(CallingConv::PTX_Kernel);
  Entry->addFnAttr("nvvm.maxntid", std::to_string(Shape.Threads));
  Entry->splice(Entry->end(), &Body);
  B.SetInsertPoint(&Entry->getEntryBlock().front());

  Value *Shared = PoisonValue::get(B.getPtrTy());
  if (Shape.SharedBytes) {
    // Otherwise ptxas spills registers to make room for more blocks.
    Entry->addFnAttr("nvvm.minctasm", "1");
    Type *Bytes = ArrayType::get(B.getInt8Ty(), Shape.SharedBytes);
    auto *Area =
        new GlobalVariable(Device, Bytes, false, GlobalValue::InternalLinkage,
                           UndefValue::get(Bytes), Name + "_shared", nullptr,
                           GlobalValue::NotThreadLocal, SharedAddressSpace);
    Area->setAlignment(Align(16));
    Shared = B.CreateAddrSpaceCast(Area, B.getPtrTy());
  }
  SmallVector<Value *> Arguments = {
      B.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_ctaid_x, {}),
      B.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_tid_x, {}), Shared};
  append_range(Arguments, make_pointer_range(Entry->args()));
  for (auto [Old, New] : zip_equal(Body.args(), Arguments))
    Old.replaceAllUsesWith(New);
  Body.eraseFromParent();

  for (Instruction &I : make_early_inc_range(instructions(Entry)))
    if (isBarrier(I)) {
      B.SetInsertPoint(&I);
      B.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all,
                        B.getInt32(0));
      I.eraseFromParent();
    }
}

std::string GpuModule::compileToPtx() const {
  ValueToValueMapTy Copies;
  std::unique_ptr<Module> Device =
      CloneModule(*Host.getParent(), Copies, [&](const GlobalValue *G) {
        return any_of(Kernels, [&](const Kernel &K) { return K.Body == G; });
      });
  for (const Kernel &K : Kernels)
    makeEntry(*cast<Function>(Copies[K.Body]), K.Name, K.Shape);
  for (GlobalValue &G : make_early_inc_range(Device->global_values()))
    if (G.isDeclaration() && G.use_empty())
      G.eraseFromParent();
  return emitPtx(*Device);
}

/// Makes the twin, and returns a gpu::Kernel.
Constant *GpuModule::describe(const Kernel &K) const {
  IRBuilder<> B(Host.getContext());
  Function &Body = *K.Body;
  SmallVector<Type *> Types = {B.getPtrTy()};
  append_range(Types,
               Body.getFunctionType()->params().take_front(NumPlaceArguments));
  Function *Twin = Function::Create(
      FunctionType::get(B.getVoidTy(), Types, false),
      GlobalValue::InternalLinkage, K.Name + ".twin", Host.getParent());
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "entry", Twin));
  SmallVector<Value *> Arguments(make_pointer_range(drop_begin(Twin->args())));
  for (auto [Slot, A] : enumerate(drop_begin(Body.args(), NumPlaceArguments)))
    Arguments.push_back(
        B.CreateLoad(A.getType(), B.CreateConstGEP1_64(B.getInt64Ty(),
                                                       Twin->getArg(0), Slot)));
  B.CreateCall(&Body, Arguments);
  B.CreateRetVoid();
  instrumentTwin(Body);
  for (Function *F : {Twin, &Body})
    F->addFnAttrs(
        AttrBuilder(B.getContext(), Host.getAttributes().getFnAttrs()));
  // Only tests run it, so the host's compiler should spend little on it.
  Body.addFnAttr(Attribute::NoInline);
  Body.addFnAttr(Attribute::OptimizeNone);
  return ConstantStruct::getAnon(
      {makeString(*Host.getParent(), K.Name), Twin, B.getInt64(K.Shape.Threads),
       B.getInt64(K.Shape.SharedBytes),
       B.getInt64(Body.arg_size() - NumPlaceArguments),
       B.getInt64(any_of(instructions(Body), isBarrier)),
       ConstantPointerNull::get(B.getPtrTy())});
}

void GpuModule::finish() {
  Module &Code = *Host.getParent();
  IRBuilder<> B(Code.getContext());
  for (const Kernel &K : Kernels)
    optimiseKernel(*K.Body);
  std::string Ptx = compileToPtx();
  SmallVector<Constant *> List;
  for (const Kernel &K : Kernels) {
    K.Descriptor->setInitializer(describe(K));
    List.push_back(K.Descriptor);
  }
  Descriptor->setInitializer(ConstantStruct::getAnon(
      {makeString(Code, Ptx),
       makeConstant(Code, ConstantArray::get(
                              ArrayType::get(B.getPtrTy(), List.size()), List)),
       B.getInt64(List.size()), B.getInt64(Needs.IsStrict), B.getInt64(0)}));
}
