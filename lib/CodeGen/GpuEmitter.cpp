#include "isochron/CodeGen/GpuEmitter.h"
#include "Bounds.h"
#include "GpuKernels.h"
#include "GpuTransfers.h"
#include "NestValues.h"
#include "Workspace.h"
#include "isochron/Lift/AffineEmitter.h"
#include "isochron/Mapping/Mapper.h"
#include "isochron/Runtime/Gpu/Offload.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/Sequence.h"

using namespace isochron;
using namespace llvm;

namespace {

/// Entering the driver, and one copy however short.
constexpr double RegionNanoseconds = 20'000, CopyNanoseconds = 10'000;

/// Emits the protocol of Runtime/Gpu/Offload.h.
class RegionEmitter {
public:
  RegionEmitter(IRBuilderBase &B, const Model &M, const Bindings &Bound,
                const GpuLevel &Host, const GpuTransfers &Copies,
                DeviceNeeds Needs)
      : B(B), M(M), Bound(Bound), Host(Host), Copies(Copies), Needs(Needs),
        Values(B) {
    bindParameters(Values, M, Bound.Parameters);
  }

  Value *emit(const WorkEstimate &Saving, const EmitOptions &Options);

private:
  /// A range of bytes.
  using Span = std::array<Value *, 2>;

  Value *field(unsigned Record, size_t Offset);
  Value *loadPointer(unsigned Record, size_t Offset);
  void describe(unsigned Record, StringRef Name, Value *Bytes, Span In,
                Span Out);
  Span spanOf(const GpuTransfer &T, unsigned Array, Value *Bytes);
  void describeArrays();
  SmallVector<ArrayBinding, 4> bindArrays(size_t PointerField);
  Value *emitGain(const WorkEstimate &Saving);
  Value *emitRegion(GpuModule &Module, Value *Region);

  IRBuilderBase &B;
  const Model &M;
  const Bindings &Bound;
  const GpuLevel &Host;
  const GpuTransfers &Copies;
  DeviceNeeds Needs;
  Evaluator Values;
  /// A gpu::Array for each layout, and then one for the kernels' flag.
  Value *Records = nullptr;
  unsigned NumRecords = 0;
  SmallVector<BufferLayout, 4> Layouts;
  Value *CopiedBytes = nullptr;
};

} // namespace

Value *RegionEmitter::field(unsigned Record, size_t Offset) {
  return B.CreatePtrAdd(Records,
                        B.getInt64(Record * sizeof(gpu::Array) + Offset));
}

Value *RegionEmitter::loadPointer(unsigned Record, size_t Offset) {
  return B.CreateLoad(B.getPtrTy(), field(Record, Offset));
}

void RegionEmitter::describe(unsigned Record, StringRef Name, Value *Bytes,
                             Span In, Span Out) {
  static_assert(offsetof(gpu::Array, Host) == 6 * 8);
  Value *Fields[] = {B.CreateGlobalString(Name, "isochron.gpu.name"),
                     Bytes,
                     In[0],
                     In[1],
                     Out[0],
                     Out[1]};
  for (auto [Which, V] : enumerate(Fields))
    B.CreateStore(V, field(Record, Which * 8));
  for (auto [From, To] : {In, Out})
    CopiedBytes = B.CreateAdd(CopiedBytes, B.CreateSub(To, From));
}

RegionEmitter::Span RegionEmitter::spanOf(const GpuTransfer &T, unsigned Array,
                                          Value *Bytes) {
  Value *Zero = B.getInt64(0);
  auto Found = T.Slabs.find(Array);
  if (Found == T.Slabs.end())
    return {Zero, Zero};
  const GpuTransfer::Slab &Slab = Found->second;
  const BufferLayout &Layout = Layouts.back();
  Span Range = {Zero, Bytes};
  if (!Layout.Origins.empty()) {
    unsigned Dim = outermostOf(Copies.Layouts.at(Array));
    // The bounds of a strided part may be looser than those of the whole.
    auto OffsetOf = [&](Value *Subscript) {
      Value *Offset = B.CreateMul(B.CreateSub(Subscript, Layout.Origins[Dim]),
                                  Layout.Shape.Dimensions[Dim].ByteStride);
      return B.CreateBinaryIntrinsic(
          Intrinsic::smin, Bytes,
          B.CreateBinaryIntrinsic(Intrinsic::smax, Offset, Zero));
    };
    Range = {
        OffsetOf(Values.emit(Slab.Bounds.Low)),
        OffsetOf(B.CreateAdd(Values.emit(Slab.Bounds.High), B.getInt64(1)))};
  }
  Value *Exists = asCondition(B, Values.emit(Slab.Exists));
  return {Range[0], B.CreateSelect(Exists, Range[1], Range[0])};
}

void RegionEmitter::describeArrays() {
  NumRecords = Copies.Layouts.size() + Needs.MayNeedHost;
  Records = emitSlot(
      B, ArrayType::get(B.getInt64Ty(), NumRecords * sizeof(gpu::Array) / 8));
  CopiedBytes = B.getInt64(0);
  for (const auto &[Array, Storage] : Copies.Layouts) {
    Value *Bytes = emitLayout(B, Values, Storage, Layouts.emplace_back());
    Span In = spanOf(Copies.In, Array, Bytes);
    describe(Layouts.size() - 1, M.Arrays[Array].Name, Bytes, In,
             spanOf(Copies.Out, Array, Bytes));
  }
  Span Word = {B.getInt64(0), B.getInt64(8)};
  if (Needs.MayNeedHost)
    describe(Layouts.size(), "errno", Word[1], Word, Word);
}

/// Binds the arrays to their images, on the host or on the device.
SmallVector<ArrayBinding, 4> RegionEmitter::bindArrays(size_t PointerField) {
  SmallVector<ArrayBinding, 4> Arrays(M.Arrays.size());
  for (auto [Record, Entry, Layout] : enumerate(Copies.Layouts, Layouts)) {
    ArrayBinding &Image = Arrays[Entry.first] = Layout.Shape;
    Image.Base = loadPointer(Record, PointerField);
    for (auto [Dim, Origin] : zip(Image.Dimensions, Layout.Origins))
      if (Origin)
        Image.Base = B.CreatePtrAdd(
            Image.Base, B.CreateNeg(B.CreateMul(Origin, Dim.ByteStride)));
      else
        Dim.ByteStride = B.getInt64(0);
    for (auto [Dim, Skew] : zip(Image.Dimensions, Entry.second.Skew)) {
      Value *&Stride = Image.Dimensions[Entry.second.Innermost].ByteStride;
      Stride =
          B.CreateSub(Stride, B.CreateMul(Dim.ByteStride, B.getInt64(Skew)));
    }
  }
  return Arrays;
}

/// In seconds.
Value *RegionEmitter::emitGain(const WorkEstimate &Saving) {
  auto Number = [&](double X) { return ConstantFP::get(B.getDoubleTy(), X); };
  size_t NumCopies = Copies.In.Slabs.size() + Copies.Out.Slabs.size();
  Value *Gain = B.CreateFSub(
      B.CreateFDiv(B.CreateSIToFP(emitWork(B, Values, Saving), B.getDoubleTy()),
                   Number(WorkScale)),
      Number(RegionNanoseconds + NumCopies * CopyNanoseconds));
  auto Charge = [&](Value *Count, double Each) {
    Gain =
        B.CreateFSub(Gain, B.CreateFMul(B.CreateSIToFP(Count, B.getDoubleTy()),
                                        Number(Each)));
  };
  Charge(CopiedBytes, CopyNanosecondsPerByte);
  Charge(emitLaunchCount(B, Host, Values), LaunchNanoseconds);
  return B.CreateFMul(Gain, Number(1e-9));
}

/// Returns whether the results have reached the program's arrays.
Value *RegionEmitter::emitRegion(GpuModule &Module, Value *Region) {
  SmallVector<ArrayBinding, 4> OnHost = Bound.Arrays;
  OnHost.resize(M.Arrays.size());
  append_range(OnHost, bindArrays(offsetof(gpu::Array, Host)));
  LaunchSite Site{Module, Region, nullptr, Bound};
  Site.Values.Arrays = bindArrays(offsetof(gpu::Array, Device));
  Value *Flag = nullptr;
  if (Needs.MayNeedHost) {
    Site.NeedsHost = loadPointer(Layouts.size(), offsetof(gpu::Array, Device));
    Flag = loadPointer(Layouts.size(), offsetof(gpu::Array, Host));
    B.CreateStore(B.getInt64(0), Flag);
  }
  emitTransfer(B, Copies.In, OnHost, Values);
  callRuntime(B, "isochron_gpu_upload", B.getVoidTy(), Region);
  emitLaunches(B, Host, Site, Values);
  Value *Ran = B.CreateIsNotNull(
      callRuntime(B, "isochron_gpu_download", B.getInt64Ty(), Region));
  if (Flag)
    Ran = B.CreateLogicalAnd(
        Ran, B.CreateIsNull(B.CreateLoad(B.getInt64Ty(), Flag)));
  emitIf(B, Ran, [&] { emitTransfer(B, Copies.Out, OnHost, Values); });
  callRuntime(B, "isochron_gpu_end", B.getVoidTy(), Region);
  return Ran;
}

Value *RegionEmitter::emit(const WorkEstimate &Saving,
                           const EmitOptions &Options) {
  GpuModule Module(*B.GetInsertBlock()->getParent(),
                   Options.Target.HasFusedMultiplyAdd, Needs);
  describeArrays();
  Value *Gain = Options.Force ? ConstantFP::getInfinity(B.getDoubleTy())
                              : emitGain(Saving);
  Value *Region =
      emitSlot(B, ArrayType::get(B.getInt64Ty(), sizeof(gpu::Region) / 8));
  Value *Began = callRuntime(
      B, "isochron_gpu_begin", B.getInt64Ty(),
      {Region, Module.descriptor(), Records, B.getInt64(NumRecords), Gain});
  Value *Ran = emitValueIf(B, B.CreateIsNotNull(Began),
                           [&] { return emitRegion(Module, Region); });
  Module.finish();
  return Ran;
}

/// No kernel takes more arguments than this.
static int64_t boundArguments(const Model &M, const Bindings &Values) {
  constexpr int64_t ForLoopsAndGrid = 100;
  int64_t Count =
      ForLoopsAndGrid + Values.Parameters.size() + Values.Inputs.size();
  for (const Array &A : M.Arrays)
    Count += 1 + A.Rank;
  return Count;
}

Expected<Value *> isochron::emitOffload(IRBuilderBase &B, const Model &Original,
                                        const GpuPlan &P,
                                        ArrayRef<double> HostCycles,
                                        const Bindings &Values,
                                        const EmitOptions &Options) {
  const Model &M = P.M;
  Expected<DeviceNeeds> Needs = findDeviceNeeds(M, Values);
  if (!Needs)
    return Needs.takeError();
  if (boundArguments(M, Values) > gpu::MaxArguments)
    return refuse("it uses more arrays and values than a kernel can take");
  GpuTransfers Copies;
  std::unique_ptr<GpuLevel> Host;
  WorkEstimate Saving;
  {
    Budget Limit(M.Context.ctx(), 4 * operationsFor(M));
    if (Error E = lowerTransfers(M, P.Deps, P, Copies))
      return E;
    if (Error E = Limit.check("generating its copies"))
      return E;
    Host = lowerGpuPlan(M, P);
    SmallVector<double> Nanoseconds;
    for (double Cycles : HostCycles)
      Nanoseconds.push_back(Cycles / HostCyclesPerNanosecond -
                            P.NanosecondsPerInstance);
    Saving = estimateWork(
        Original, to_vector(seq<unsigned>(HostCycles.size())), Nanoseconds,
        [&](unsigned S) { return Original.Statements[S].Domain; });
    if (Error E = Limit.check("generating its kernels"))
      return E;
  }
  return RegionEmitter(B, M, Values, *Host, Copies, *Needs)
      .emit(Saving, Options);
}
