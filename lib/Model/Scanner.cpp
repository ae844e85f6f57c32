#include "isochron/Model/Scanner.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace isochron;
using namespace llvm;

namespace {

/// isl's parser recurses on brackets.
constexpr size_t MaxNesting = 100;
constexpr unsigned long ParseOperations = 2'000'000;

/// Symbols of several bytes, with their spellings. Spaces have none.
constexpr std::pair<StringLiteral, StringLiteral> LongSymbols[] = {
    {"->", "->"},      {"<=", "<="},     {">=", ">="},     {"==", "="},
    {"!=", "!="},      {":=", ":="},     {"&&", "and"},    {"||", "or"},
    {"\u2264", "<="},  {"\u2265", ">="}, {"\u2260", "!="}, {"\u2212", "-"},
    {"\u2013", "-"},   {"\u00d7", "*"},  {"\u00b7", "*"},  {"\u2192", "->"},
    {"\u2227", "and"}, {"\u2228", "or"}, {"\u00a0", ""},   {"\ufeff", ""}};

size_t measureNumber(StringRef Text) {
  auto SkipDigits = [&](size_t From) {
    return std::min(Text.size(), Text.find_if_not(isDigit, From));
  };
  size_t Length = SkipDigits(0);
  if (Text.substr(Length).starts_with("."))
    Length = SkipDigits(Length + 1);
  StringRef Exponent = Text.substr(Length);
  if (!Exponent.consume_front_insensitive("e"))
    return Length;
  if (!Exponent.consume_front("-"))
    Exponent.consume_front("+");
  if (Exponent.empty() || !isDigit(Exponent.front()))
    return Length;
  return SkipDigits(Text.size() - Exponent.size());
}

/// Sets the kind and text of \p T from the start of \p Text, and returns the
/// number of bytes used: zero if no token starts there.
size_t readToken(StringRef Text, Token &T) {
  T.Kind = Token::Symbol;
  for (auto [Written, Spelling] : LongSymbols)
    if (Text.starts_with(Written)) {
      T.Text = Spelling;
      return Written.size();
    }
  T.Text = "";
  char First = Text.front();
  if (isSpace(First))
    return Text.starts_with("\r\n") ? 2 : 1;
  if (First == '#' || Text.starts_with("//"))
    return std::min(Text.size(), Text.find_first_of("\r\n"));
  if (isAlpha(First) || First == '_') {
    T.Kind = Token::Name;
    T.Text = Text.take_while([](char C) { return isAlnum(C) || C == '_'; });
  } else if (isDigit(First) ||
             (First == '.' && Text.size() > 1 && isDigit(Text[1]))) {
    T.Kind = Token::Number;
    T.Text = Text.take_front(measureNumber(Text));
  } else if (StringRef("()[]{}<>=+-*/%^,;:?").contains(First)) {
    T.Text = Text.take_front();
  }
  return T.Text.size();
}

Error checkBrackets(Tokens All) {
  std::vector<const Token *> Open;
  for (const Token &T : All) {
    if (T.opens()) {
      Open.push_back(&T);
      if (Open.size() > MaxNesting)
        return errorAt(T, "brackets are nested too deeply");
    } else if (T.closes()) {
      if (Open.empty())
        return errorAt(T, "'" + T.Text + "' closes nothing");
      if (StringRef("([{").find(Open.back()->Text) !=
          StringRef(")]}").find(T.Text))
        break;
      Open.pop_back();
    }
  }
  if (Open.empty())
    return Error::success();
  return errorAt(*Open.back(), "'" + Open.back()->Text + "' is not closed");
}

bool isBinaryOperator(const Token &T) {
  return is_contained({"+", "-", "*", "/", "%", "<", "<=", ">", ">=", "=",
                       "!=", ",", "->", "and", "or", "mod"},
                      T.Text);
}

} // namespace

Expected<std::vector<Token>> isochron::scan(StringRef Text, StringRef File) {
  std::vector<Token> All;
  Token T{Token::End, "", File, 1, 1, true};
  Text.consume_front("\ufeff");
  while (!Text.empty()) {
    size_t Length = readToken(Text, T);
    if (Length == 0 && isPrint(Text.front()))
      return errorAt(T, "unexpected character '" + Text.take_front() + "'");
    if (Length == 0)
      return errorAt(T, "unexpected byte 0x" + toHex(Text.take_front()) +
                            "; names are ASCII and files are UTF-8");
    if (!T.Text.empty()) {
      All.push_back(T);
      T.StartsLine = false;
    }
    for (size_t At = 0; At < Length; At += getNumBytesForUTF8(Text[At]))
      ++T.Column;
    if (Text.front() == '\n' || Text.front() == '\r')
      T = {Token::End, "", File, T.Line + 1, 1, true};
    Text = Text.drop_front(Length);
  }
  All.push_back({Token::End, "", File, T.Line, T.Column, true});
  if (Error E = checkBrackets(All))
    return E;
  return All;
}

Error isochron::errorAt(const Token &Place, const Twine &Cause) {
  return refuse(Place.File + ":" + Twine(Place.Line) + ":" +
                Twine(Place.Column) + ": error: " + Cause);
}

Error isochron::expected(const Twine &What, const Token &Found) {
  if (Found.Kind == Token::End)
    return errorAt(Found, "expected " + What + ", found the end of the file");
  return errorAt(Found, "expected " + What + ", found '" + Found.Text + "'");
}

Tokens isochron::takeBracketed(Tokens &Run) {
  assert(Run.front().opens());
  size_t Length = 1;
  for (int Depth = 1; Depth > 0; ++Length)
    Depth += int(Run[Length].opens()) - int(Run[Length].closes());
  Tokens Inside = Run.slice(1, Length - 2);
  Run = Run.drop_front(Length);
  return Inside;
}

std::vector<Tokens> isochron::splitAt(Tokens Run, StringRef Separator) {
  std::vector<Tokens> Parts;
  if (Run.empty())
    return Parts;
  const Token *Start = Run.begin();
  int Depth = 0;
  for (const Token &T : Run) {
    Depth += int(T.opens()) - int(T.closes());
    if (Depth == 0 && T.is(Separator)) {
      Parts.emplace_back(Start, &T);
      Start = &T + 1;
    }
  }
  Parts.emplace_back(Start, Run.end());
  return Parts;
}

Expected<std::vector<Tokens>>
isochron::takeUnion(Tokens &Rest, std::vector<std::string> &Parameters) {
  if (is_contained({":=", "=", ":"}, Rest.front().Text))
    Rest = Rest.drop_front();
  if (Rest.front().is("[")) {
    for (Tokens Name : splitAt(takeBracketed(Rest), ",")) {
      const Token &First = *Name.begin();
      if (!First.isVariable())
        return expected("a parameter's name", First);
      if (Name.size() > 1)
        return expected("',' or ']'", Name[1]);
      if (!is_contained(Parameters, First.Text))
        Parameters.push_back(First.Text.str());
    }
    if (!Rest.front().is("->"))
      return expected("'->'", Rest.front());
    Rest = Rest.drop_front();
  }
  if (!Rest.front().is("{"))
    return expected("'{'", Rest.front());
  std::vector<Tokens> Parts = splitAt(takeBracketed(Rest), ";");
  erase_if(Parts, [](Tokens Part) { return Part.empty(); });
  if (Rest.front().is(";"))
    Rest = Rest.drop_front();
  return Parts;
}

std::string isochron::spell(Tokens Run) {
  return join(map_range(Run, [](const Token &T) { return T.Text; }), " ");
}

bool isochron::isKeywordOfIsl(StringRef Name) {
  return is_contained({"exists", "and", "or", "implies", "not", "infty",
                       "infinity", "nan", "min", "max", "rat", "true", "false",
                       "ceild", "floord", "mod", "ceil", "floor"},
                      Name.lower());
}

bool Token::isVariable() const { return Kind == Name && !isKeywordOfIsl(Text); }

Error isochron::checkAffine(Tokens Run, ArrayRef<std::string> Known) {
  for (const Token &T : Run) {
    const Token &Next = (&T)[1];
    bool IsLast = &Next == Run.end();
    if (int64_t Value;
        T.Kind == Token::Number && T.Text.getAsInteger(10, Value))
      return errorAt(T, "'" + T.Text + "' is not an integer of 64 bits");
    if (isBinaryOperator(T) && (IsLast || Next.closes() || Next.is(":") ||
                                (isBinaryOperator(Next) && !Next.is("-"))))
      return errorAt(T, "'" + T.Text + "' has nothing on its right");
    if (!T.isVariable() || (!IsLast && Next.is("[")))
      continue;
    if (!is_contained(Known, T.Text))
      return errorAt(T, "'" + T.Text + "' is not an index or a parameter");
    if (!IsLast && (Next.is("*") || Next.is("/") || Next.is("%")) &&
        (&Next)[1].isVariable())
      return errorAt(T, "'" + spell({&T, 3}) + "' is not affine");
  }
  return Error::success();
}

Expected<isl::map> isochron::parseRelation(isl::ctx Ctx,
                                           ArrayRef<std::string> Parameters,
                                           const Twine &Body,
                                           const Token &Place) {
  Budget Work(Ctx, ParseOperations);
  std::string Text =
      ("[" + join(Parameters, ", ") + "] -> { " + Body + " }").str();
  isl::map Relation =
      isl::manage(isl_map_read_from_str(Ctx.get(), Text.c_str()));
  if (isl_ctx_last_error(Ctx.get()) == isl_error_quota)
    return errorAt(Place, "this formula is too complex");
  if (Relation.is_null() || Work.failed())
    return errorAt(Place, "'" + Body + "' is not an affine formula");
  return Relation;
}
