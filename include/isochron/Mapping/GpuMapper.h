/// \file
/// Chooses how a loop nest runs on a GPU.
///
/// The result is an ordinary plan, so the same checker judges it. Its nodes
/// mean this:
///
/// - Serial loops and sequences at the top run on the host.
/// - A threaded Tiles node is a kernel, and each of its boxes a block. If no
///   row is parallel, the host launches one wavefront of boxes after another.
///   If only the last is not, a block takes the boxes along it in turn.
/// - Serial loops and sequences in a kernel run in all threads of the block.
/// - A Tiles node in a kernel is a *phase*. The threads take one of its boxes
///   at a time, a point each, and then meet at a barrier.
/// - A kernel whose child has Packed values is *staged*. It has one statement
///   and no phases. Each thread keeps Grain points along each row in registers,
///   and the packed loads go through shared memory, StagedChunk values of the
///   innermost loop at a time.
/// - Any other kernel may keep *windows* on its arrays in shared memory. It
///   fills them before each box, and writes back what the box wrote.
#ifndef ISOCHRON_MAPPING_GPUMAPPER_H
#define ISOCHRON_MAPPING_GPUMAPPER_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Model/Plan.h"
#include "isochron/Schedule/Scheduler.h"

namespace isochron {

/// Round figures for a data-centre GPU and its host. Launches, and copies with
/// their gathering, take about this long on an H200.
constexpr double LaunchNanoseconds = 4000, CopyNanosecondsPerByte = 0.25,
                 HostCyclesPerNanosecond = 3;

constexpr int64_t StagedChunk = 16;

inline int64_t bytesOf(ValueType Type) { return (Type.Bits + 7) / 8; }

/// A load that the threads of a block fetch together.
struct StagedOperand {
  unsigned Access = 0;
  /// The one row of the block along which its cell moves, if there is any.
  std::optional<unsigned> Across;
  bool MovesInChunk = false;
  /// Neighbouring threads fetch along the chunk rather than across.
  bool IsFetchedAlongChunk = false;
  /// In shared memory: the first byte, and the elements from one value of the
  /// chunk to the next.
  int64_t Offset = 0, Pitch = 1;
  /// So many of a thread's elements are adjacent there, and move at once.
  int64_t VectorLength = 1;
};

/// A box around the cells of an array that one box of a kernel touches.
struct Window {
  struct Dimension {
    /// The least subscript. The iterators are the host's loops, and then the
    /// starts of the kernel's box.
    AffineForm Origin;
    int64_t Extent = 1, ByteStride = 0;
  };
  unsigned Array = 0;
  llvm::SmallVector<Dimension, 3> Dimensions;
  /// The first byte in shared memory.
  int64_t Offset = 0;
};

/// What a kernel keeps in shared memory: operands, or windows.
struct SharedMemory {
  std::vector<StagedOperand> Operands;
  std::vector<Window> Windows;
  int64_t Bytes = 0;
  /// Consecutive chunks use the two halves in turn, which saves a barrier.
  bool IsDoubled = false;
};

/// How the device holds an array.
struct DeviceStorage {
  /// A temporary of which each thread needs one cell at a time.
  bool IsRegister = false;
  /// One bit per dimension of which one value is live at a time.
  uint32_t Dropped = 0;
  /// The dimension whose elements are adjacent.
  unsigned Innermost = 0;
  /// Each subscript is stored less this multiple of the innermost one, which
  /// makes a diagonal contiguous. Empty for none.
  llvm::SmallVector<int64_t, 3> Skew;
};

struct GpuPlan {
  /// The nest as the device runs it: reductions may have partial results.
  Model M;
  std::vector<Dependence> Deps;
  PlanNode Root;
  /// By the first statement of a kernel.
  std::map<unsigned, SharedMemory> Shared;
  /// By array.
  std::vector<DeviceStorage> Storage;
  /// The kernels' time for each instance, without launches and copies.
  double NanosecondsPerInstance = 0;
  /// Whether the cost model expects a gain over the processor on large inputs.
  bool IsProfitable = false;

  /// Null if \p Kernel uses none.
  const SharedMemory *sharedBy(const PlanNode &Kernel) const {
    auto Found = Shared.find(Kernel.Statements.front());
    return Found == Shared.end() ? nullptr : &Found->second;
  }
};

struct GpuMappingOptions {
  SchedulerKind Scheduler = SchedulerKind::Auto;
  /// Without placement, neighbouring threads take neighbouring values of the
  /// outermost parallel loop, share nothing, and keep the arrays' layouts.
  bool UsePlacement = true;
};

/// \p HostCycles is what an instance of each statement costs otherwise.
llvm::Expected<GpuPlan> mapToGpu(const Model &M,
                                 llvm::ArrayRef<Dependence> Deps,
                                 llvm::ArrayRef<double> HostCycles,
                                 const GpuMappingOptions &Options);

PlanNode encloseInLoops(llvm::ArrayRef<Row> Rows, PlanNode Child);

/// A phase in which \p Body runs at each point of \p Rows, whose typical
/// \p Lengths shape its boxes. Neighbouring threads differ in the last row.
PlanNode makePhase(llvm::ArrayRef<Row> Rows, llvm::ArrayRef<double> Lengths,
                   PlanNode Body);

/// Whether each box of \p Kernel is one box of one phase.
inline bool isFlat(const PlanNode &Kernel) {
  const PlanNode &Child = Kernel.Children.front();
  return Child.Kind == PlanNode::Tiles &&
         Child.Rows.size() == Kernel.Rows.size();
}

/// What the plan does, in the source's names, as a phrase for a remark.
std::string summarise(const GpuPlan &P);

} // namespace isochron

#endif
