/// \file
/// Chooses each phase's row of virtual processors so that the fewest bytes move
/// between them.
///
/// This is the strong condition, taken array by array: a phase and an array are
/// aligned if one subscript follows the phase's row, up to sign and offset. The
/// heaviest phase fixes where its arrays live, and the others follow them.
#ifndef ISOCHRON_LIB_PLACEMENT_ALIGNMENT_H
#define ISOCHRON_LIB_PLACEMENT_ALIGNMENT_H

#include "isochron/Placement/Team.h"

namespace isochron {

/// A row that a phase could be shared along.
struct OwnerChoice {
  Row Forms;
  bool NeedsPipeline = false;
  unsigned TileRow = 0;
};

struct PhaseChoices {
  std::vector<unsigned> Statements;
  std::vector<Row> Outer;
  /// Empty if one processor must run it.
  std::vector<OwnerChoice> Choices;
};

/// The statement that takes longest.
unsigned findHeaviest(llvm::ArrayRef<unsigned> Statements,
                      llvm::ArrayRef<StatementLoad> Loads);

/// Returns Axis, Sign and Offset for each of \p Phases, with the position of
/// its choice in OwnerRow. The time is linear in the accesses.
std::vector<Phase> alignPhases(const Model &M,
                               llvm::ArrayRef<StatementLoad> Loads,
                               llvm::ArrayRef<PhaseChoices> Phases);

} // namespace isochron

#endif
