/// \file
/// Writes out the model of an analysed nest.
#ifndef ISOCHRON_LIFT_STATEMENTS_H
#define ISOCHRON_LIFT_STATEMENTS_H

#include "Segments.h"
#include "isochron/Model/Model.h"

namespace isochron::lift {

/// What the analyses have found.
struct NestFacts {
  Scratch &Nest;
  Evaluator &Values;
  NameTable &Names;
  Spaces &Isl;
  Arrays &Memory;
  DataFlow &Flow;
};

/// What the operations of a model refer to, in the scratch function.
struct OperationTables {
  llvm::SetVector<llvm::Value *> Inputs;
  llvm::SetVector<const llvm::Instruction *> Payloads;
};

/// Fills in the arrays and statements of \p M, simplified under its context.
/// The arrays are those of Memory, then one for each variable. If \p ErrnoArray
/// is given, each statement that may set errno updates that array.
OperationTables buildStatements(const NestFacts &Facts,
                                llvm::ArrayRef<Variable> Variables,
                                llvm::ArrayRef<Segment> Segments,
                                std::optional<unsigned> ErrnoArray, Model &M);

/// Gives every isl object of \p M the same parameters, those that its
/// statements use, and returns their positions in Spaces::parameters().
llvm::SmallVector<unsigned> alignParameters(const Spaces &Isl, Model &M);

} // namespace isochron::lift

#endif
