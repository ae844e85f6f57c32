#include "isochron/Runtime/TileSizes.h"
#include "isochron/Runtime/System.h"
#include "isochron/Runtime/TileWalker.h"

namespace isochron::runtime {
namespace {

/// Scales are counted in parts of this. Floating point would raise flags.
constexpr Int Unit = 16;
constexpr Int LargestCache = Int(1) << 30;

struct Settings {
  Caches Found;
  Int Forced[MaxTileRank];
};

} // namespace

/// The largest scale, from a quarter to four, whose power \p Degree is at most
/// \p Found over \p Assumed.
static Int findScale(Int Found, Int Assumed, Int Degree) {
  Int Scale = 4 * Unit;
  for (; Scale > Unit / 4; --Scale) {
    Int Needed = Assumed;
    for (Int Power = 0; Power < Degree; ++Power)
      Needed = Needed * Scale / Unit;
    if (Needed <= Found)
      break;
  }
  return Scale;
}

void fitTiles(TileSizes &Band, const Caches &Assumed, const Caches &Found,
              const Int *Forced) {
  // In a deep band, each array is reused along one of the rows.
  Int Rows = __builtin_popcountll(Band.ScaledRows);
  Int Degree = Rows > 2 ? Rows - 1 : Rows, Level = Band.CacheLevel - 1;
  Int Scale = Unit;
  if (Level >= 0 && Found.Bytes[0] > 0 && Found.Bytes[1] > 0) {
    Scale = findScale(Found.Bytes[Level], Assumed.Bytes[Level], Degree);
    // The innermost loop's data must stay in the first level.
    Scale = min(Scale, findScale(Found.Bytes[0], Assumed.Bytes[0], 1));
  }
  for (Int Row = 0; Row < MaxTileRank; ++Row) {
    Int Size = Band.Size[Row], Grain = Band.Grain[Row];
    if (Band.ScaledRows >> Row & 1 && Scale != Unit)
      Size = max(1, min(Size * Scale / Unit, LargestTile) / Grain) * Grain;
    if (Forced[Row])
      Size = Forced[Row];
    Band.Size[Row] =
        Band.CappedRows >> Row & 1 ? min(Size, Band.Size[Row]) : Size;
  }
}

bool parseSizes(const char *Text, Int *Values, Int Count, Int Most) {
  auto SkipBlanks = [&] {
    while (*Text == ' ' || *Text == '\t' || *Text == '\r' || *Text == '\n')
      ++Text;
  };
  auto IsDigit = [&] { return '0' <= *Text && *Text <= '9'; };
  for (Int Which = 0; Which < Count; ++Which, ++Text) {
    SkipBlanks();
    if (!IsDigit())
      break;
    for (Values[Which] = 0; IsDigit() && Values[Which] <= Most; ++Text)
      Values[Which] = Values[Which] * 10 + (*Text - '0');
    SkipBlanks();
    if (Values[Which] <= Most && !*Text)
      return true;
    if (Values[Which] > Most || *Text != ',')
      break;
  }
  for (Int Which = 0; Which < Count; ++Which)
    Values[Which] = 0;
  return false;
}

static void readSizes(const char *Variable, Int *Values, Int Count, Int Most) {
  const char *Text = getenv(Variable);
  if (Text && *Text && !parseSizes(Text, Values, Count, Most))
    fprintf(stderr,
            "isochron: ignoring %s=%s; it takes up to %lld numbers from 0 to "
            "%lld, with commas between them\n",
            Variable, Text, Count, Most);
}

static const Settings &findSettings() {
  static Once Reading;
  static Settings Known;
  if (Reading.start()) {
    SavedErrno Errno;
    readSizes("ISOCHRON_TILE_SIZES", Known.Forced, MaxTileRank, LargestTile);
    readSizes("ISOCHRON_CACHE_BYTES", Known.Found.Bytes, 2, LargestCache);
    for (Int Level = 0; Level < 2; ++Level)
      if (!Known.Found.Bytes[Level])
        Known.Found.Bytes[Level] =
            sysconf(Level == 0 ? Level1DataCacheSize : Level2CacheSize);
    Reading.finish();
  }
  return Known;
}

void isochron_fit_tiles(NestSizes *Nest) {
  if (!Nest->Fitting.start())
    return;
  const Settings &Known = findSettings();
  auto *Bands = reinterpret_cast<TileSizes *>(Nest + 1);
  for (Int Which = 0; Which < Nest->NumBands; ++Which)
    fitTiles(Bands[Which], Nest->Assumed, Known.Found, Known.Forced);
  Nest->Fitting.finish();
}

} // namespace isochron::runtime
