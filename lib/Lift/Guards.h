/// \file
/// The run-time tests under which a model is true.
#ifndef ISOCHRON_LIFT_GUARDS_H
#define ISOCHRON_LIFT_GUARDS_H

#include "Statements.h"
#include "isochron/Lift/Bindings.h"
#include "llvm/IR/IRBuilder.h"

namespace isochron::lift {

/// The extremes of an affine function in terms of the parameters, over each of
/// some pieces of its domain. High is below Low for a piece that is empty.
struct Extrema {
  isl::ast_expr Low, High;
};
using Interval = llvm::SmallVector<Extrema, 1>;
using Box = llvm::SmallVector<Interval, 3>;

/// How to bound, at run time, a signed integer that depends on data.
struct DataBound {
  enum Shape : uint8_t { Fixed, Invariant, Residue, Scan, Min, Max };
  Shape Kind = Fixed;
  int64_t Low = 0, High = 0;     ///< Fixed.
  llvm::Value *Source = nullptr; ///< Invariant; for Residue, the modulus.
  unsigned Array = 0;            ///< Scan: the cells from which it is loaded.
  Box Cells;
  bool IsSigned = true;
  std::vector<DataBound> Operands; ///< Min and Max.
};

struct GuardPlan {
  /// A set of parameter values for which the model is wrong.
  struct Exclusion {
    isl::ast_expr Applies;
    /// How many of the prologue's instructions that may trap it depends on.
    unsigned Stage = 0;
  };
  /// When the nest executes an instruction of the prologue that may trap.
  struct Execution {
    isl::ast_expr Certain;
    /// Otherwise it is certain that the nest does not.
    bool IsExact = true;
    unsigned Stage = 0;
  };
  /// A Requirement that is not affine, as a sum of products.
  struct Range {
    llvm::SmallVector<std::pair<Monomial, Interval>> Terms;
    /// A further term, if it has rows: Curve, less its rest.
    Parabola Curve;
    Interval Rows;
    unsigned Bits = 64;
    bool IsSigned = true;
  };
  /// The bytes that one array may touch.
  struct Extent {
    /// Without the plane. For a packed array, the rows, then the column of the
    /// first cell, then that of the last.
    Box Cells;
    /// For each gathering access, the terms of its offset: an invariant factor
    /// times a value that depends on data.
    std::vector<std::vector<std::pair<Polynomial, DataBound>>> Gathers;
  };

  /// The originals of hoisted instructions that only data decides to run. If
  /// there are any, the rest of the plan is missing.
  llvm::SmallVector<llvm::Instruction *> Unhoistable;
  std::vector<Exclusion> Exclusions;
  llvm::DenseMap<const llvm::Instruction *, Execution> Executions;
  std::vector<Range> Ranges;
  /// By array; absent where no guard needs it.
  std::vector<std::optional<Extent>> Extents;
  /// The pairs of arrays that may overlap, for all the compiler knows.
  llvm::SmallVector<std::pair<unsigned, unsigned>> Rivals;
  /// An array that has folded models for when its cells are not distinct.
  std::optional<unsigned> MayOverlap;
  /// The hoisted loads, each with an array that may overwrite it.
  llvm::SmallVector<std::pair<llvm::LoadInst *, unsigned>> Hoisted;
};

/// Turns the checks of the nest into requirements.
llvm::Error requireChecks(const NestFacts &Facts);

/// Returns a convex set of small constraints that holds whenever the guards
/// pass. It assumes that one of the deepest of \p Segments runs.
llvm::Expected<isl::set> findContext(Spaces &Isl,
                                     llvm::ArrayRef<Segment> Segments);

llvm::Expected<GuardPlan> planGuards(const NestFacts &Facts,
                                     const isl::set &Context);

} // namespace isochron::lift

#endif
