/// \file
/// Reads models written in isl's notation.
#ifndef ISOCHRON_MODEL_READER_H
#define ISOCHRON_MODEL_READER_H

#include "isochron/Model/Model.h"

namespace isochron {

/// Reads a model such as
///
///   context [N] -> { : N >= 1 }
///   domain  { S[i] : 0 <= i < N; T[i, j] : 0 <= i, j < N }
///   read    { T[i, j] -> s[i]; T[i, j] -> A[i, j] }
///   write   { S[i] -> s[i]; T[i, j] -> s[i] }
///   order   { S[i] -> [0, i, 0]; T[i, j] -> [0, i, 1, j, 0] }
///
/// Sections come in any order and may repeat; only `domain` is required. A
/// parameter is declared once, before any brace. Without `order`, a statement
/// follows the one before it and shares its loops for as long as their
/// iterators have the same names. `temporary { A; B }` marks arrays.
///
/// Parameters, statements, arrays and accesses are numbered as they first
/// appear. An instance reads before it writes. Errors read
/// "File:line:column: error: cause".
llvm::Expected<Model> readModel(llvm::StringRef Text,
                                llvm::StringRef File = "<text>");

/// Whether \p Text is meant for readModel rather than a system of equations.
bool looksLikeModel(llvm::StringRef Text);

/// Reads "{ S[i] -> [i, 0]; T[i, j] -> [i, j + 1] }" and returns one map per
/// statement of \p M, on its domain, from instances to times. Short times are
/// padded with zeros. Every instance must have exactly one time.
llvm::Expected<std::vector<isl::map>>
readTimes(const Model &M, llvm::StringRef Text,
          llvm::StringRef File = "<text>");

/// The access to \p Cells of the array at position \p Array, made by the
/// instances in \p Domain. It is uncertain if an instance has several cells.
Access makeAccess(unsigned Array, bool IsWrite, const isl::map &Cells,
                  const isl::set &Domain);

} // namespace isochron

#endif
