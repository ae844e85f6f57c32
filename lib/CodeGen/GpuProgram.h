/// \file
/// A GPU plan, lowered. The host, a block and a thread each run a program of
/// their own, lowered like a CPU plan from the instances that fall to them.
#ifndef ISOCHRON_LIB_CODEGEN_GPUPROGRAM_H
#define ISOCHRON_LIB_CODEGEN_GPUPROGRAM_H

#include "LoopEmitter.h"
#include "isochron/Mapping/GpuMapper.h"

namespace isochron {

/// Names for the loops around a kernel, the start of its block, the loops
/// around a phase, and the point that a thread is at.
inline std::string hostName(unsigned Loop) {
  return "#host" + std::to_string(Loop);
}
inline std::string firstName(unsigned Row) {
  return "#first" + std::to_string(Row);
}
inline std::string stepName(unsigned Loop) {
  return "#step" + std::to_string(Loop);
}
inline std::string ownName(unsigned Row) {
  return "#own" + std::to_string(Row);
}

/// Where the first box starts in a row, and the wave of a pipeline.
inline std::string startName(unsigned Row) {
  return "#start" + std::to_string(Row);
}
constexpr char WaveName[] = "#wave";

/// The parameter called \p Name, as a function on the space of \p Set.
isl::pw_aff parameterOn(const isl::set &Set, const std::string &Name);

/// The part of \p Set where \p Value is one of \p Size values from \p First.
isl::set confine(const isl::set &Set, const isl::aff &Value,
                 const std::string &First, int64_t Size = 1);

/// Adds a statement that copies \p Cells from one array to another, and returns
/// a row for each of their dimensions.
std::vector<Row> addCopyStatement(Model &M, const isl::set &Cells,
                                  unsigned From, unsigned To);

/// A staged kernel. Its rows are the block's and then the serial loops'.
struct StagedCode {
  /// A step that runs where a condition holds.
  struct Guarded {
    isl::ast_expr Condition, Call;
    /// If it holds at the corners of a box, it holds inside.
    bool IsConvex = false;
  };
  struct SerialLoop {
    isl::ast_expr Runs;
    Interval Bounds;
  };

  std::vector<SerialLoop> Loops;
  /// Move an accumulator into its register and back.
  Guarded Fill, Spill;
  /// Move a cell of each operand into a register, on its way to shared memory.
  std::vector<Guarded> Fetches;
  Guarded Update;
  /// Whether some point of the block skips part of the chunk; null for never.
  isl::ast_expr IsRagged;
};

/// The values from the greatest of Lows to the least of Highs.
struct Enclosure {
  llvm::SmallVector<isl::ast_expr, 2> Lows, Highs;
};

struct GpuLevel {
  Model M;
  /// Tiles nodes have lost their children to Inner, and phases their rows.
  Plan P;
  Program Code;
  std::map<const PlanNode *, std::unique_ptr<GpuLevel>> Inner;

  /// What runs the program.
  enum RunnerKind : uint8_t { Host, Block, Thread } Runner = Host;
  unsigned NumOuterLoops = 0;
  /// For each row of a phase, ranges that together hold all its values.
  std::vector<std::vector<Enclosure>> Ranges;
  /// For each row of a pipeline but the last, the places of the boxes in a
  /// wave. It may lack either bound.
  std::vector<Enclosure> Places;
  /// A block's. Its windows are arrays of the model, after the nest's own.
  const SharedMemory *Shared = nullptr;
  /// Replaces the syntax tree of a block.
  std::optional<StagedCode> Staged;
};

/// Must run under a budget, which tells whether the result is usable.
std::unique_ptr<GpuLevel> lowerGpuPlan(const Model &M, const GpuPlan &P);

} // namespace isochron

#endif
