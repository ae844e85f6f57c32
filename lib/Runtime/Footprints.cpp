#include "isochron/Runtime/Footprints.h"
#include "isochron/Runtime/System.h"
#include "isochron/Runtime/TileWalker.h"

namespace isochron::runtime {
namespace {

/// More rows than this take longer to sort than any nest gains.
constexpr Int MaxRows = Int(1) << 26;

struct Row {
  Int Begin, End;
  Int IsWritten;
};

} // namespace

static bool isEmpty(const Footprint &Array) {
  for (Int D = 0; D < Array.Rank; ++D)
    if (Array.Dimensions[D].High < Array.Dimensions[D].Low)
      return true;
  return false;
}

/// The first dimension from \p First on that loads a pointer, or the rank.
static Int nextTable(const Footprint &Array, Int First) {
  while (First < Array.Rank && !Array.Dimensions[First].LoadsPointer)
    ++First;
  return First;
}

/// Applies \p Visit to the address of each cell of the dimensions from \p First
/// up to \p End.
template <typename Visitor>
static void forEachCell(const Footprint &Array, const char *Start, Int First,
                        Int End, const Visitor &Visit) {
  if (First == End) {
    Visit(Start);
    return;
  }
  const Footprint::Dimension &D = Array.Dimensions[First];
  for (Int Subscript = D.Low; Subscript <= D.High; ++Subscript) {
    const char *Next = Start + Subscript * D.Stride;
    if (D.LoadsPointer)
      Next = *reinterpret_cast<const char *const *>(Next);
    forEachCell(Array, Next, First + 1, End, Visit);
  }
}

/// Writes to \p Rows, unless that is null, the spans of the tables and the rows
/// of \p Array. Returns how many there are, or more than MaxRows.
static Int listRows(const Footprint &Array, Row *Rows) {
  Int Count = 0, Copies = 1;
  for (Int First = 0; First <= Array.Rank && !isEmpty(Array);) {
    Int Table = nextTable(Array, First), Starts = Copies;
    bool IsLast = Table == Array.Rank;
    Int Low = 0, High = IsLast ? Array.ElementBytes : Int(sizeof(void *));
    for (Int Index = First; Index < Table + !IsLast; ++Index) {
      const Footprint::Dimension &D = Array.Dimensions[Index];
      Int Near = 0, Far = 0;
      if (__builtin_mul_overflow(D.Stride, D.Stride < 0 ? D.High : D.Low,
                                 &Near) ||
          __builtin_mul_overflow(D.Stride, D.Stride < 0 ? D.Low : D.High,
                                 &Far) ||
          __builtin_add_overflow(Low, Near, &Low) ||
          __builtin_add_overflow(High, Far, &High) ||
          (!IsLast &&
           (__builtin_mul_overflow(Copies, D.High - D.Low + 1, &Copies) ||
            Copies > MaxRows)))
        return MaxRows + 1;
    }
    if (Rows)
      forEachCell(Array, Array.Base, 0, First, [&](const char *Start) {
        Int Address = reinterpret_cast<Int>(Start);
        *Rows++ = {Address + Low, Address + High, IsLast && Array.IsWritten};
      });
    Count += Starts;
    First = Table + 1;
  }
  return Count;
}

static Int endOfRun(const Row *Rows, Int First, Int Count) {
  while (First + 1 < Count && Rows[First].Begin <= Rows[First + 1].Begin)
    ++First;
  return First < Count ? First + 1 : Count;
}

/// Merges ascending runs, of which an allocator usually leaves one per array.
/// Returns whichever of \p Rows and \p Spare has the result.
static Row *sortRows(Row *Rows, Row *Spare, Int Count) {
  while (endOfRun(Rows, 0, Count) < Count) {
    for (Int Next = 0; Next < Count;) {
      Int Left = Next, Middle = endOfRun(Rows, Left, Count);
      Int Right = Middle, End = endOfRun(Rows, Middle, Count);
      while (Next < End) {
        bool TakesLeft =
            Right == End ||
            (Left < Middle && Rows[Left].Begin <= Rows[Right].Begin);
        Spare[Next++] = Rows[TakesLeft ? Left++ : Right++];
      }
    }
    Row *Merged = Spare;
    Spare = Rows;
    Rows = Merged;
  }
  return Rows;
}

static bool areApart(const Row *Sorted, Int Count) {
  Int AnyEnd = -__LONG_LONG_MAX__, WrittenEnd = AnyEnd;
  for (const Row *R = Sorted; R != Sorted + Count; ++R) {
    if (R->Begin < (R->IsWritten ? AnyEnd : WrittenEnd))
      return false;
    AnyEnd = R->End > AnyEnd ? R->End : AnyEnd;
    WrittenEnd = R->IsWritten ? R->End : WrittenEnd;
  }
  return true;
}

Int isochron_are_disjoint(const Footprint *Arrays, Int Count) {
  Int Total = 0;
  for (Int A = 0; A < Count; ++A)
    Total += listRows(Arrays[A], nullptr);
  if (Total > MaxRows)
    return 0;
  SavedErrno Errno;
  auto *Rows = static_cast<Row *>(malloc((2 * Total + 1) * sizeof(Row)));
  if (!Rows)
    return 0;
  Row *Next = Rows;
  for (Int A = 0; A < Count; ++A)
    Next += listRows(Arrays[A], Next);
  bool Result = areApart(sortRows(Rows, Next, Total), Total);
  free(Rows);
  return Result;
}

template <typename Element>
static void findRangeOf(const Footprint &Array, Int *Range) {
  Footprint::Dimension Last = {};
  if (Array.Rank > 0)
    Last = Array.Dimensions[Array.Rank - 1];
  auto WidenByRow = [=](const char *Start) {
    Int Least = Range[0], Greatest = Range[1];
    for (Int Subscript = Last.Low; Subscript <= Last.High; ++Subscript) {
      Element Value;
      __builtin_memcpy(&Value, Start + Subscript * Last.Stride, sizeof Value);
      Least = min(Least, Value);
      Greatest = max(Greatest, Value);
    }
    Range[0] = Least;
    Range[1] = Greatest;
  };
  Range[0] = __LONG_LONG_MAX__;
  Range[1] = -Range[0] - 1;
  forEachCell(Array, Array.Base, 0, max(0, Array.Rank - 1), WidenByRow);
}

void isochron_find_range(const Footprint *Array, Int IsSigned, Int *Range) {
  Range[0] = 0;
  Range[1] = -1;
  if (isEmpty(*Array))
    return;
  switch (Array->ElementBytes) {
  case 1:
    return IsSigned ? findRangeOf<signed char>(*Array, Range)
                    : findRangeOf<unsigned char>(*Array, Range);
  case 2:
    return IsSigned ? findRangeOf<short>(*Array, Range)
                    : findRangeOf<unsigned short>(*Array, Range);
  case 4:
    return IsSigned ? findRangeOf<int>(*Array, Range)
                    : findRangeOf<unsigned>(*Array, Range);
  default:
    return findRangeOf<Int>(*Array, Range);
  }
}

} // namespace isochron::runtime
