/// \file
/// Fits the sizes of tiles to the machine that a program finds itself on. Every
/// field is 64 bits wide.
#ifndef ISOCHRON_RUNTIME_TILESIZES_H
#define ISOCHRON_RUNTIME_TILESIZES_H

#include "isochron/Runtime/Progress.h"

namespace isochron::runtime {

constexpr Int LargestTile = 4096;

/// One band's sizes: at first those that the compiler chose.
struct TileSizes {
  Int Size[MaxTileRank];
  Int Grain[MaxTileRank];
  /// The rows that follow the cache, and those that must not grow because a
  /// buffer on the stack holds them; one bit each.
  Int ScaledRows, CappedRows;
  /// The cache that a tile is made to fit: 1, 2, or 0 for none.
  Int CacheLevel;
};

/// The first and second level of a core's data cache.
struct Caches {
  Int Bytes[2];
};

/// What precedes the TileSizes of one nest in memory.
struct NestSizes {
  Once Fitting;
  /// What the compiler took the caches to be.
  Caches Assumed;
  Int NumBands;
};

/// Scales \p Band, made for \p Assumed, so that its data fills as much of
/// \p Found. Sizes in \p Forced that are not zero then replace the result.
void fitTiles(TileSizes &Band, const Caches &Assumed, const Caches &Found,
              const Int *Forced);

/// Reads up to \p Count numbers from 0 to \p Most, with commas between them.
/// Returns false, with all of \p Values zero, if \p Text is anything else.
bool parseSizes(const char *Text, Int *Values, Int Count, Int Most);

/// Fits all bands of \p Nest to this processor's caches, or as told by
/// ISOCHRON_CACHE_BYTES and ISOCHRON_TILE_SIZES. Only the first call does.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void isochron_fit_tiles(NestSizes *Nest);

} // namespace isochron::runtime

#endif
