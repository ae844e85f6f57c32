/// \file
/// A loop nest as plain values: statements, their instances and what they
/// touch.
#ifndef ISOCHRON_MODEL_MODEL_H
#define ISOCHRON_MODEL_MODEL_H

#include "isochron/Isl/Context.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>
#include <string>
#include <vector>

namespace isochron {

struct ValueType {
  enum Class : uint8_t { Integer, Float, Pointer };
  Class Kind = Float;
  unsigned Bits = 64;
};

/// Distinct subscripts name distinct cells, and a written array shares no cell
/// with any other. Lifting tests both at run time.
struct Array {
  std::string Name; ///< As in the source; also the isl tuple name, so unique.
  unsigned Rank = 0;
  ValueType Element;
  /// Holds nothing before the nest and nothing of use after it, so the code
  /// generator chooses its storage.
  bool IsTemporary = false;
  /// Whether a step in the last subscript is a step of one element.
  bool IsContiguous = true;
  /// Its rows are reached through pointers.
  bool IsTable = false;
  /// If known, the elements in a step of the last subscript but one.
  int64_t RowLength = 0;
};

struct Access {
  unsigned Array = 0;
  bool IsWrite = false;
  /// The access may not happen, or happens to just one cell of several.
  bool IsUncertain = false;
  /// Instance -> cells that it may touch, on the statement's domain.
  isl::map Relation;
  /// One function of the instance per dimension, which may be defined beyond
  /// the domain. Where Operation::Offset is set, they give the part of the
  /// address that does not depend on data.
  llvm::SmallVector<isl::pw_aff, 3> Subscripts;
};

/// One step of a statement's straight-line body. Operations refer to earlier
/// ones by position.
struct Operation {
  enum Opcode : uint8_t {
    Load,    ///< Reads Accesses[Ref].
    Store,   ///< Writes Operands[0] to Accesses[Ref].
    Index,   ///< Indices[Ref], truncated to Type.
    Input,   ///< The nest's Ref-th invariant value or constant.
    Compute, ///< Applies the nest's Ref-th payload to Operands.
  };
  /// What a Compute costs.
  enum CostClass : uint8_t { Free, Simple, Multiply, Divide, Call };
  /// An operator whose operands may be regrouped without changing the result.
  enum Combiner : uint8_t {
    None,
    Add,
    Mul,
    Min,
    Max,
    UMin,
    UMax,
    And,
    Or,
    Xor
  };

  Opcode Kind = Compute;
  unsigned Ref = 0;
  ValueType Type;
  llvm::SmallVector<unsigned, 3> Operands;
  /// A one-bit value. Where it is false the operation has no effect and cannot
  /// trap, and its result is arbitrary.
  std::optional<unsigned> Predicate;
  /// A 64-bit number of bytes added to the address of a Load or Store.
  std::optional<unsigned> Offset;
  CostClass Cost = Free;
  Combiner Combines = None;

  bool isAccess() const { return Kind == Load || Kind == Store; }
  /// The operands, the predicate and the offset.
  llvm::SmallVector<unsigned, 5> inputs() const {
    llvm::SmallVector<unsigned, 5> All(Operands.begin(), Operands.end());
    for (std::optional<unsigned> Extra : {Predicate, Offset})
      if (Extra)
        All.push_back(*Extra);
    return All;
  }
};

struct Statement {
  std::string Name; ///< Also the isl tuple name, so unique.
  /// The instances: one dimension per enclosing loop, outermost first. Every
  /// dimension increases as the original runs.
  isl::set Domain;
  llvm::SmallVector<std::string, 4> Iterators;
  /// The textual place at each depth, one entry more than Iterators: instances
  /// run in the order of (Position[0], i0, Position[1], i1, ...).
  llvm::SmallVector<int, 5> Position;
  /// Within an instance, accesses happen in the order of Body.
  std::vector<Access> Accesses;
  std::vector<isl::pw_aff> Indices;
  /// Empty in models read from text.
  std::vector<Operation> Body;
  unsigned Line = 0;

  unsigned depth() const { return Iterators.size(); }
  /// The first operation that makes access \p Which; Body.size() if none does.
  unsigned placeOf(unsigned Which) const {
    unsigned Place = 0;
    while (Place < Body.size() &&
           !(Body[Place].isAccess() && Body[Place].Ref == Which))
      ++Place;
    return Place;
  }
};

/// Every isl object here has the parameters of Context, in that order, and its
/// ids carry a name only. Names of parameters do not start with '#'.
struct Model {
  IslContext Ctx;
  /// What is known of the parameters whenever the model applies.
  isl::set Context;
  std::vector<Array> Arrays;
  std::vector<Statement> Statements;

  unsigned numParameters() const {
    return isl_set_dim(Context.get(), isl_dim_param);
  }
};

} // namespace isochron

#endif
