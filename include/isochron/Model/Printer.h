/// \file
/// Prints models and schedules in the source's names.
#ifndef ISOCHRON_MODEL_PRINTER_H
#define ISOCHRON_MODEL_PRINTER_H

#include "isochron/Model/Schedule.h"
#include "llvm/Support/raw_ostream.h"

namespace isochron {

std::vector<std::string> parameterNames(const Model &M);

/// isl's notation, or "null".
std::string toString(const isl::set &Set);
std::string toString(const isl::map &Map);

/// "2i - j + N + 1".
std::string formatForm(const Model &M, const Statement &S,
                       const AffineForm &Form);

/// "i + j" if that is every statement's form, else "{S: i, T: i + 1}".
std::string formatRow(const Model &M, const Row &R);

/// "S[i, j]".
std::string formatInstance(const Statement &S);

/// "A[i - 1][j]".
std::string formatAccess(const Model &M, const Statement &S, const Access &A);

/// Prints the context, the arrays, and each statement with its body or, if it
/// has none, its accesses.
void print(llvm::raw_ostream &OS, const Model &M);

/// Prints one node per line, indented.
void print(llvm::raw_ostream &OS, const Model &M, const ScheduleNode &Node,
           unsigned Indent = 0);

} // namespace isochron

#endif
