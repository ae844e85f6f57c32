#include "Program.h"
#include "Foreign.h"
#include "isochron/Check/Checker.h"
#include "isochron/Model/Reader.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace isochron;
using namespace llvm;

static Formula makeCall(const Statement &S) {
  Formula Call = {{Fragment::Verbatim, S.Name + "("}};
  for (unsigned Dim = 0; Dim < S.depth(); ++Dim) {
    Call.push_back({Fragment::Verbatim, Dim == 0 ? "" : ", "});
    Call.push_back({Fragment::Iterator, "", Dim});
  }
  Call.push_back({Fragment::Verbatim, ")"});
  return Call;
}

Expected<std::string> isochron::readFile(StringRef Path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File =
      MemoryBuffer::getFileOrSTDIN(Path);
  if (!File)
    return refuse(Path + ": error: " + File.getError().message());
  ArrayRef<char> Bytes((*File)->getBufferStart(), (*File)->getBufferEnd());
  std::string Text;
  if (!hasUTF16ByteOrderMark(Bytes) || !convertUTF16ToUTF8String(Bytes, Text))
    Text = (*File)->getBuffer();
  StringRef Lines = Text;
  Lines.consume_front("\ufeff");
  return join(split(Lines, Lines.detectEOL()), "\n");
}

/// Places in a translation mean nothing to the user, so its line is quoted.
static Expected<Model> readTranslation(StringRef Text) {
  Expected<Model> M = readModel(Text, "");
  if (M)
    return M;
  std::string Message = toString(M.takeError());
  auto [Place, Cause] = StringRef(Message).split(": error: ");
  unsigned Line = 0;
  SmallVector<StringRef> Lines(split(Text, '\n'));
  if (Place.drop_front().split(':').first.getAsInteger(10, Line) ||
      Line - 1 >= Lines.size())
    return refuse(Message);
  return refuse("in '" + Lines[Line - 1] + "': " + Cause);
}

Expected<Program> isochron::readProgram(StringRef Text, StringRef File) {
  Program P;
  auto Blame = [&](Error E) {
    return refuse(File + ": error: " + toString(std::move(E)));
  };
  bool IsJscop = looksLikeJscop(Text);
  if (IsJscop || looksLikeConstraints(Text)) {
    Expected<Translation> Ours =
        IsJscop ? translateJscop(Text) : translateConstraints(Text);
    if (!Ours)
      return Blame(Ours.takeError());
    P.IsSingleAssignment = Ours->IsSingleAssignment;
    if (Error E = readTranslation(Ours->Text).moveInto(P.M))
      return Blame(std::move(E));
  } else if (looksLikeModel(Text)) {
    if (Error E = readModel(Text, File).moveInto(P.M))
      return E;
  } else {
    P.IsEquations = P.IsSingleAssignment = true;
    if (Error E = readEquations(Text, File).moveInto<EquationSystem>(P))
      return E;
  }
  if (!P.IsEquations)
    for (const Statement &S : P.M.Statements)
      P.Formulas.push_back(makeCall(S));
  if (!P.IsSingleAssignment) {
    if (Error E = computeDependences(P.M).moveInto(P.Deps))
      return Blame(std::move(E));
    return P;
  }
  Expected<ValueFlow> Flow = P.findFlow();
  if (!Flow)
    return Blame(Flow.takeError());
  P.Deps = std::move(Flow->Flows);
  return P;
}

namespace {

/// Which sequences become a row of constants. Elsewhere children share times.
enum class Sequences : uint8_t { None, AboveLoops, All };

void collectRows(const ScheduleNode &Node, Sequences Kept, size_t Level,
                 std::vector<Row> &Rows) {
  auto Set = [&](size_t At, unsigned Which, const AffineForm &Form) {
    Rows.resize(std::max(Rows.size(), At + 1));
    Rows[At][Which] = Form;
  };
  for (const Row &R : Node.Rows) {
    for (unsigned Which : Node.Statements)
      Set(Level, Which, R.at(Which));
    ++Level;
  }
  bool IsAboveLoops = any_of(Node.Children, [](const ScheduleNode &Child) {
    return Child.Kind != ScheduleNode::Leaf;
  });
  bool IsOrdered =
      Node.Kind == ScheduleNode::Sequence &&
      Kept >= (IsAboveLoops ? Sequences::AboveLoops : Sequences::All);
  for (auto [Position, Child] : enumerate(Node.Children)) {
    if (IsOrdered)
      for (unsigned Which : Child.Statements)
        Set(Level, Which, {{}, {}, int64_t(Position)});
    collectRows(Child, Kept, Level + IsOrdered, Rows);
  }
}

Times collectTimes(const Model &M, const ScheduleNode &Root, Sequences Kept) {
  std::vector<Row> Rows;
  collectRows(Root, Kept, 0, Rows);
  Times Result;
  for (auto [Which, S] : enumerate(M.Statements)) {
    for (Row &R : Rows)
      R.try_emplace(Which);
    Result.push_back(isl::map::from_multi_aff(applyRows(M, Which, Rows))
                         .intersect_domain(S.Domain));
  }
  return Result;
}

} // namespace

Times isochron::flatten(const Program &P, const ScheduleNode &Root) {
  for (Sequences Kept : {Sequences::None, Sequences::AboveLoops}) {
    Times When = collectTimes(P.M, Root, Kept);
    if (!errorToBool(checkTimes(P.M, P.Deps, When)))
      return When;
  }
  return collectTimes(P.M, Root, Sequences::All);
}
