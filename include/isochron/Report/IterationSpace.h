/// \file
/// Draws a plane of a statement's instances, coloured by time or by owner.
#ifndef ISOCHRON_REPORT_ITERATIONSPACE_H
#define ISOCHRON_REPORT_ITERATIONSPACE_H

#include "isochron/Dependence/Dependences.h"
#include "llvm/Support/raw_ostream.h"

namespace isochron {

/// Cuts the instances into blocks, and numbers the blocks from zero.
struct Colouring {
  std::string Title, Caption;
  /// Instance -> coordinates.
  isl::map Coordinates;
  /// A block holds this many values of each coordinate.
  int64_t Side = 1;
  /// If set, blocks are numbered by the sum of the coordinates whose bits it
  /// has, which gives wavefronts. Otherwise they are in lexicographic order.
  std::optional<uint64_t> Summed;
  /// If not zero, the numbers repeat after this many.
  int64_t Period = 0;
};

/// The side of a tile, as it is drawn.
constexpr int64_t DrawnTileSide = 4;

/// The tiles of statement \p Which in the first two of \p Rows, numbered by
/// wavefront. \p Parallel has a bit for each row along which none waits.
Colouring colourByTiles(const Model &M, unsigned Which,
                        llvm::ArrayRef<Row> Rows, uint64_t Parallel = 0);

/// Writes a figure of statement \p Which for each of \p Colourings, in the
/// plane where the first has most blocks. The first also shows the flow of
/// values into one instance. Writes nothing for a statement in fewer than two
/// loops.
void drawIterationSpace(llvm::raw_ostream &OS, const Model &M,
                        llvm::ArrayRef<Dependence> Deps, unsigned Which,
                        llvm::ArrayRef<Colouring> Colourings);

} // namespace isochron

#endif
