/// \file
/// Shrinks each temporary array to the part that is live at once.
///
///   for i: for j in lanes of 8: { t[i][j] = ...; ... = t[i][j]; }
///
/// needs eight elements, which end up in a register.
#ifndef ISOCHRON_LIB_CODEGEN_CONTRACTION_H
#define ISOCHRON_LIB_CODEGEN_CONTRACTION_H

#include "Program.h"

namespace isochron {

/// For a node, the temporaries whose storage holds throughout it.
using BufferScopes =
    std::multimap<const PlanNode *, std::pair<unsigned, Buffer *>>;

/// Adds a buffer to \p Buffers for each temporary in each variant of \p Root.
BufferScopes contractTemporaries(const Model &M, const PlanNode &Root,
                                 std::deque<Buffer> &Buffers);

} // namespace isochron

#endif
