/// \file
/// Builds schedule trees from the top down.
#ifndef ISOCHRON_LIB_SCHEDULE_TREES_H
#define ISOCHRON_LIB_SCHEDULE_TREES_H

#include "isochron/Dependence/Dependences.h"

namespace isochron {

/// \p Children in order, without needless nesting.
ScheduleNode makeSequence(std::vector<ScheduleNode> Children);

/// \p Rows above \p Child. Bands that are not permutable are joined.
ScheduleNode makeBand(std::vector<Row> Rows, bool IsPermutable,
                      ScheduleNode Child);

/// Some statements, with the pairs between them that the rows above leave
/// unordered.
struct Part {
  std::vector<unsigned> Statements; ///< Ascending.
  std::vector<Dependence> Deps;
  std::vector<Row> Outer;
};

std::vector<unsigned> allStatements(const Model &M);

/// Gives the rows to put above a part, as a band without children, or a leaf.
using BandChooser =
    llvm::function_ref<llvm::Expected<ScheduleNode>(const Part &)>;

/// Splits \p Whole into strongly connected components, puts the band that
/// \p Choose gives above each, and repeats with the pairs that it leaves
/// unordered. Connected parts of up to \p MaxJoint statements are not split.
llvm::Expected<ScheduleNode>
growTree(const Model &M, Part Whole, BandChooser Choose, unsigned MaxJoint = 1);

} // namespace isochron

#endif
