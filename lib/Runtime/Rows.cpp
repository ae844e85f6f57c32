#include "isochron/Runtime/Rows.h"
#include "isochron/Runtime/Team.h"
#include "isochron/Runtime/TileWalker.h"

namespace isochron::runtime {
namespace {

struct RowJob {
  RowWork Work;
  const void *Frame;
  Int Rows, Next;
};

} // namespace

static void takeRows(void *Shared, Int /*Thread*/, Int Granted) {
  constexpr Int PiecesPerThread = 16;
  auto *Job = static_cast<RowJob *>(Shared);
  Int Piece = Job->Rows / (PiecesPerThread * Granted) + 1;
  for (Int First = 0; (First = __atomic_fetch_add(
                           &Job->Next, Piece, __ATOMIC_RELAXED)) < Job->Rows;)
    Job->Work(Job->Frame, First, min(Piece, Job->Rows - First));
}

Int isochron_count_row_threads(Int Cycles) {
  if (Cycles < 2 * CyclesPerThread)
    return 1;
  return min(isochron_count_threads(Cycles), Cycles / CyclesPerThread);
}

void isochron_run_rows(RowWork Work, const void *Frame, Int Rows, Int Threads) {
  RowJob Job = {Work, Frame, Rows, 0};
  runOnTeam(Threads, takeRows, &Job);
}

} // namespace isochron::runtime
