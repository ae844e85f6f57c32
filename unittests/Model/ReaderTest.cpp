#include "isochron/Model/Reader.h"
#include "isochron/Model/Printer.h"
#include "gtest/gtest.h"

using namespace isochron;
using namespace llvm;

namespace {

std::string reprint(StringRef Text) {
  Expected<Model> M = readModel(Text, "f");
  if (!M)
    return toString(M.takeError());
  std::string Printed;
  raw_string_ostream OS(Printed);
  print(OS, *M);
  return Printed;
}

TEST(Reader, ReadsEverySection) {
  EXPECT_EQ(reprint(R"(
    context [N] -> { : N >= 1 }
    domain { S[i] : 0 <= i < N; T[i, j] : 0 <= i < N and 0 <= j < i; U[] }
    read { T[i, j] -> A[N - i, 2j + 1]; U[] -> s[k] : 0 <= k < N }
    write { S[i] -> s[i] }
    temporary { s })"),
            R"(context [N] -> {  : N > 0 }
array A rank 2 f64
array s rank 1 f64 temporary
statement S[i] at (0, 0)
  domain [N] -> { S[i] : 0 <= i < N }
  write s[i]
statement T[i, j] at (0, 1, 0)
  domain [N] -> { T[i, j] : 0 <= i < N and 0 <= j < i }
  read A[-i + N][2j + 1]
statement U[] at (1)
  domain [N] -> { U[] }
  read s[0]?
)");
}

TEST(Reader, ReadsAnOrder) {
  Model M = cantFail(readModel(R"(domain := { S[i] : 0 <= i < 4; T[] };
    order := { S[i] -> [3, i, 1]; T[] -> [2, 0, 0] };)"));
  EXPECT_EQ(M.Statements[0].Position, (SmallVector<int>{3, 1}));
  EXPECT_EQ(M.Statements[1].Position, (SmallVector<int>{2}));
}

TEST(Reader, IgnoresLayout) {
  EXPECT_EQ(
      reprint("\ufeff# A loop.\r\n\r\ndomain\t{ S[i] :\r\n0 \u2264 i < 4 }"),
      reprint("domain { S[i] : 0 <= i < 4 }\n"));
}

TEST(Reader, NamesThePlaceAndCause) {
  const std::pair<const char *, const char *> Cases[] = {
      {"read { S[i] -> A[i }", "2:17: error: '[' is not closed"},
      {"reed { }", "2:1: error: expected one of context,"},
      {"read { T[i] -> A[i] }", "2:8: error: expected the name of a statement"},
      {"read { S[i, j] -> A[i] }", "2:8: error: 'S' has 1 indices"},
      {"read { S[i] -> A[i + k] }", "2:22: error: 'k' is not an index"},
      {"read { S[i] -> A[k] }", "2:18: error: 'k' is not an index"},
      {"read { S[i] -> A[i * N] }", "2:18: error: 'i * N' is not affine"},
      {"read { S[i] -> A[i +] }", "2:20: error: '+' has nothing on its right"},
      {"read { S[i] -> A[0.5] }", "2:18: error: '0.5' is not an integer"},
      {"read { S[i] -> A[i] A }", "2:21: error: 'A' is not an index"},
      {"read { S[i] -> A[i]; S[i] -> A[] }", "2:30: error: 'A' had 1 subsc"},
      {"read { S[i] -> A[(i) * (i)] }", "2:8: error: 'S [ i ] -> A [ ( i )"},
      {"order { S[i] -> [0, -i, 0] }", "2:9: error: an order alternates"},
      {"context { : N > N }", "2:11: error: no parameter values"},
      {"read @", "2:6: error: unexpected character '@'"}};
  for (auto [Line, Message] : Cases) {
    std::string Found =
        reprint(std::string("domain [N] -> { S[i] : 0 <= i < N }\n") + Line);
    EXPECT_EQ(Found.find(std::string("f:") + Message), 0U) << Found;
  }
}

TEST(Printer, PrintsRowsAndTrees) {
  Model M = cantFail(readModel("domain [N] -> { S[i, j]; T[i] }"));
  Row Same = {{0, {{1}}}, {1, {{1}}}};
  Row Mixed = {{0, {{-2, 1}, {1}, -3}}, {1, {}}};
  ScheduleNode Band{ScheduleNode::Band,
                    {0, 1},
                    {Same, Mixed},
                    true,
                    {{ScheduleNode::Leaf, {0, 1}}}};
  std::string Printed;
  raw_string_ostream OS(Printed);
  print(OS, M, Band);
  EXPECT_EQ(Printed, "permutable band (i, {S: -2i + j + N - 3, T: 0})\n"
                     "  S[i, j], T[i]\n");
}

} // namespace
