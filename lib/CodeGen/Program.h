/// \file
/// A plan lowered to isl syntax trees and buffers: everything that emitting IR
/// needs, with the set algebra done.
#ifndef ISOCHRON_LIB_CODEGEN_PROGRAM_H
#define ISOCHRON_LIB_CODEGEN_PROGRAM_H

#include "isochron/Dependence/Dependences.h"
#include "isochron/Mapping/Machine.h"
#include "isochron/Model/Plan.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include <deque>

namespace isochron {

/// Names that expressions use beside the model's parameters.
inline std::string iteratorName(unsigned Dim) {
  return "#i" + std::to_string(Dim);
}
inline std::string outerName(unsigned Loop) {
  return "#outer" + std::to_string(Loop);
}
inline std::string lowName(unsigned Row) {
  return "#low" + std::to_string(Row);
}
inline std::string highName(unsigned Row) {
  return "#high" + std::to_string(Row);
}

/// The values from Low to High, both included.
struct Interval {
  isl::ast_expr Low, High;
};

/// Storage for a temporary array or a packed operand.
struct Buffer {
  struct Dimension {
    /// Which subscript the storage starts at.
    enum OriginKind : uint8_t {
      Whole,   ///< The least in the nest.
      Tile,    ///< The box's low end in TileRow.
      Gang,    ///< The first member of a gang of Loop.
      Dropped, ///< Only one value is live at a time.
    };
    OriginKind Origin = Whole;
    int64_t Extent = 1;
    Interval Bounds;
    unsigned TileRow = 0;
    const PlanNode *Loop = nullptr;
  };
  enum Placement : uint8_t { Stack, Private, Shared };

  llvm::SmallVector<Dimension, 3> Dimensions;
  /// The dimension whose elements are adjacent.
  unsigned Innermost = 0;
  unsigned ElementBytes = 8;
  Placement Place = Shared;
  /// The innermost gang loop that it follows; no value outlives an iteration.
  const PlanNode *Scope = nullptr;
};

/// A statement as one place in the plan runs it.
struct Step {
  struct Cell {
    /// Identifies the storage: one of the model's arrays, or a pack after them.
    unsigned Array = 0;
    const Buffer *Storage = nullptr;
    llvm::SmallVector<isl::ast_expr, 3> Subscripts;
    /// What they simplify to where IsInterior holds; empty if nothing simpler.
    llvm::SmallVector<isl::ast_expr, 3> InteriorSubscripts;
    /// The first access with the same subscripts.
    unsigned SameAs = 0;
    bool IsPrefetched = false;
  };
  std::vector<Cell> Accesses;
  /// Whether no subscript is clamped; null if none ever is.
  isl::ast_expr IsInterior;
  std::vector<isl::ast_expr> Indices;
  /// Only the operations in Order run.
  std::vector<Operation> Body;
  std::vector<unsigned> Order;
};

/// Cycles, as a sum of products of loop lengths.
struct WorkEstimate {
  struct Term {
    /// Those with these loops.
    llvm::SmallVector<unsigned, 4> Statements;
    double CyclesPerInstance = 0;
    llvm::SmallVector<isl::ast_expr, 4> Lengths;
  };
  llvm::SmallVector<Term, 3> Terms;
};

/// A Tiles node. Its arguments are the values of the loops around it.
struct TileCall {
  const PlanNode *Node = nullptr;
  llvm::SmallVector<Interval, 4> Bounds;
  /// Conditions on a box. Either may hold for more boxes than it must.
  isl::ast_expr IsOccupied, NeedsGeneral;
  llvm::SmallVector<isl::ast_node, 2> Variants;
  WorkEstimate Work;
};

struct Program {
  /// Leaves and marks carry names that the tables below explain.
  isl::ast_node Root;
  llvm::StringMap<Step> Steps;
  llvm::StringMap<TileCall> Calls;
  llvm::StringMap<const PlanNode *> Loops;
  std::deque<Buffer> Buffers;
  /// The loops that fill packs.
  std::deque<PlanNode> PackLoops;
  /// The Tiles nodes whose sizes may change, and the one around each buffer
  /// that is inside any.
  std::vector<const PlanNode *> Resizable;
  llvm::DenseMap<const Buffer *, const PlanNode *> TilesAround;
  unsigned NumArrays = 0;
  bool IsThreaded = false;
};

/// Must run under a budget, which tells whether the result is usable.
Program lowerPlan(const Model &M, llvm::ArrayRef<Dependence> Deps,
                  const Plan &P, const Machine &Target);

} // namespace isochron

#endif
