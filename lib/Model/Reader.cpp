#include "isochron/Model/Reader.h"
#include "isochron/Model/Printer.h"
#include "isochron/Model/Scanner.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long ReadOperations = 20'000'000;
constexpr StringLiteral Keywords[] = {"context", "domain", "read",
                                      "write",   "order",  "temporary"};

/// One of the parts that semicolons separate in a section.
struct Piece {
  StringRef Section;
  Tokens Text;

  const Token &place() const { return Text.front(); }
};

/// Parses one piece, in which tuples and `exists` introduce names.
Expected<isl::map> parsePiece(isl::ctx Ctx, Tokens Text,
                              ArrayRef<std::string> Parameters) {
  std::vector<std::string> Known = Parameters;
  bool IsQuantifying = false;
  int TupleDepth = 0;
  for (const Token &T : Text) {
    TupleDepth += int(T.is("[")) - int(T.is("]"));
    IsQuantifying = T.is("exists") || (IsQuantifying && !T.is(":"));
    const Token &Next = (&T)[1];
    bool IsWholeEntry = TupleDepth > 0 &&
                        is_contained({",", "]", "="}, Next.Text) &&
                        is_contained({",", "["}, (&T)[-1].Text);
    if (T.Kind == Token::Name && (IsQuantifying || IsWholeEntry))
      Known.push_back(T.Text.str());
  }
  if (Error E = checkAffine(Text, Known))
    return E;
  return parseRelation(Ctx, Parameters, spell(Text), Text.front());
}

template <typename Named>
std::optional<unsigned> findNamed(const std::vector<Named> &All,
                                  StringRef Name) {
  auto It = find_if(All, [&](const Named &N) { return N.Name == Name; });
  if (It == All.end())
    return std::nullopt;
  return It - All.begin();
}

/// Parses a map from the instances of a statement, and finds that statement.
Expected<std::pair<unsigned, isl::map>>
parseStatementMap(const Model &M, Tokens Text,
                  ArrayRef<std::string> Parameters) {
  std::optional<unsigned> Which = findNamed(M.Statements, Text.front().Text);
  if (!Which)
    return expected("the name of a statement", Text.front());
  if (splitAt(Text, "->").size() != 2)
    return errorAt(Text.front(), "expected a map, as in 'S[i] -> A[i]'");
  Expected<isl::map> Map = parsePiece(M.Ctx.get(), Text, Parameters);
  if (!Map)
    return Map.takeError();
  const Statement &S = M.Statements[*Which];
  if (Map->domain_tuple_dim().release() != int(S.depth()) ||
      isl_map_domain_is_wrapping(Map->get()) ||
      isl_map_range_is_wrapping(Map->get()))
    return errorAt(Text.front(), "'" + S.Name + "' has " + Twine(S.depth()) +
                                     " indices in its domain");
  return std::pair(*Which, *Map);
}

/// An entry of a tuple that is a new name ranges over all values, which is what
/// a misspelt index gives.
Error checkBounded(const isl::map &Map, const Statement &S, Tokens Text) {
  isl::map Used = Map.intersect_domain(S.Domain);
  for (int Dim = 0; Dim < Used.range_tuple_dim().release(); ++Dim) {
    const char *Name = isl_map_get_dim_name(Map.get(), isl_dim_out, Dim);
    if (Name && !isl_map_involves_dims(Map.get(), isl_dim_out, Dim, 1) &&
        Used.is_empty().is_false())
      return errorAt(*find_if(Text, [&](const Token &T) { return T.is(Name); }),
                     "'" + Twine(Name) + "' is not an index or a parameter");
  }
  return Error::success();
}

class ModelReader {
public:
  explicit ModelReader(Model &M) : M(M) {}

  Error read(Tokens All) {
    if (Error E = splitSections(All))
      return E;
    M.Context = cantFail(parseRelation(M.Ctx.get(), Parameters, "[]", All[0]))
                    .range()
                    .params();
    using Step = Error (ModelReader::*)(const Piece &);
    auto Run = [&](ArrayRef<StringRef> Sections, Step Read) -> Error {
      for (const Piece &P : Pieces)
        if (is_contained(Sections, P.Section))
          if (Error E = (this->*Read)(P))
            return E;
      return Error::success();
    };
    if (Error E = Run({"context"}, &ModelReader::readContext))
      return E;
    if (Error E = Run({"domain"}, &ModelReader::readDomain))
      return E;
    if (M.Statements.empty())
      return errorAt(All.front(), "no 'domain' section names a statement");
    if (Error E = Run({"read", "write"}, &ModelReader::readAccess))
      return E;
    if (Error E = Run({"temporary"}, &ModelReader::readTemporary))
      return E;
    if (Error E = Run({"order"}, &ModelReader::readOrder))
      return E;
    return completeOrder();
  }

private:
  Error splitSections(Tokens Rest) {
    while (Rest.front().Kind != Token::End) {
      StringRef Section = Rest.front().Text;
      if (!is_contained(Keywords, Section))
        return expected("one of " + join(ArrayRef(Keywords), ", "), Rest[0]);
      Rest = Rest.drop_front();
      Expected<std::vector<Tokens>> Parts = takeUnion(Rest, Parameters);
      if (!Parts)
        return Parts.takeError();
      for (Tokens Part : *Parts)
        Pieces.push_back({Section, Part});
    }
    return Error::success();
  }

  Error readContext(const Piece &P) {
    if (!P.place().is(":"))
      return expected("':' and constraints on the parameters", P.place());
    if (Error E = parsePiece(M.Ctx.get(), P.Text, Parameters).takeError())
      return E;
    Expected<isl::map> Set =
        parseRelation(M.Ctx.get(), Parameters, "[]" + spell(P.Text), P.place());
    if (!Set)
      return Set.takeError();
    M.Context = M.Context.intersect(Set->range().params());
    if (M.Context.is_empty().is_true())
      return errorAt(P.place(), "no parameter values satisfy the context");
    return Error::success();
  }

  Error readDomain(const Piece &P) {
    if (P.place().Kind != Token::Name || !P.Text.begin()[1].is("[") ||
        any_of(P.Text, [](const Token &T) { return T.is("->"); }))
      return errorAt(P.place(), "expected a named set, as in 'S[i] : i >= 0'");
    Expected<isl::map> Map = parsePiece(M.Ctx.get(), P.Text, Parameters);
    if (!Map)
      return Map.takeError();
    isl::set Domain = Map->range();
    unsigned Depth = Domain.tuple_dim().release();
    if (auto Known = findNamed(M.Statements, P.place().Text)) {
      Statement &S = M.Statements[*Known];
      if (Depth != S.depth())
        return errorAt(P.place(), "'" + S.Name + "' had " + Twine(S.depth()) +
                                      " indices before");
      S.Domain = S.Domain.unite(Domain).coalesce();
      return Error::success();
    }
    Statement &S = M.Statements.emplace_back();
    S.Name = P.place().Text;
    S.Line = P.place().Line;
    S.Domain = Domain;
    for (unsigned Dim = 0; Dim < Depth; ++Dim) {
      const char *Name = isl_set_get_dim_name(Domain.get(), isl_dim_set, Dim);
      S.Iterators.push_back(Name ? Name : "i" + utostr(Dim));
    }
    Places.push_back(&P.place());
    return Error::success();
  }

  Error readAccess(const Piece &P) {
    auto Parsed = parseStatementMap(M, P.Text, Parameters);
    if (!Parsed)
      return Parsed.takeError();
    auto [Which, Cells] = *Parsed;
    Statement &S = M.Statements[Which];
    const Token &Name = splitAt(P.Text, "->")[1].front();
    if (Name.Kind != Token::Name)
      return expected("the name of an array", Name);
    if (Error E = checkBounded(Cells, S, P.Text))
      return E;
    unsigned Rank = Cells.range_tuple_dim().release();
    unsigned Position =
        findNamed(M.Arrays, Name.Text).value_or(M.Arrays.size());
    if (Position == M.Arrays.size())
      M.Arrays.push_back({Name.Text.str(), Rank});
    if (Rank != M.Arrays[Position].Rank)
      return errorAt(Name, "'" + Name.Text + "' had " +
                               Twine(M.Arrays[Position].Rank) +
                               " subscripts before");
    S.Accesses.push_back(
        makeAccess(Position, P.Section == "write", Cells, S.Domain));
    return Error::success();
  }

  Error readTemporary(const Piece &P) {
    std::optional<unsigned> Which = findNamed(M.Arrays, P.place().Text);
    if (!Which)
      return expected("the name of an array", P.place());
    if (P.Text.size() > 1)
      return expected("';' or '}'", P.Text[1]);
    M.Arrays[*Which].IsTemporary = true;
    return Error::success();
  }

  Error readOrder(const Piece &P) {
    auto Parsed = parseStatementMap(M, P.Text, Parameters);
    if (!Parsed)
      return Parsed.takeError();
    auto [Which, Order] = *Parsed;
    Statement &S = M.Statements[Which];
    if (!S.Position.empty())
      return errorAt(P.place(), "'" + S.Name + "' already has an order");
    unsigned Length = Order.range_tuple_dim().release();
    isl::map Wanted = isl::map::universe(Order.get_space());
    for (unsigned Dim = 0; Dim < Length; ++Dim) {
      if (Dim % 2 == 1 && Dim / 2 < S.depth()) {
        Wanted = Wanted.equate(isl::dim::in, Dim / 2, isl::dim::out, Dim);
        continue;
      }
      isl::val Fixed = isl::manage(
          isl_map_plain_get_val_if_fixed(Order.get(), isl_dim_out, Dim));
      bool IsPlace = Dim <= 2 * S.depth() && Fixed.is_int().is_true();
      int Place = IsPlace ? int(Fixed.get_num_si()) : 0;
      Wanted = Wanted.fix_si(isl::dim::out, Dim, Place);
      if (IsPlace)
        S.Position.push_back(Place);
    }
    if (S.Position.size() != S.depth() + 1 ||
        !Wanted.intersect_domain(S.Domain)
             .is_equal(Order.intersect_domain(S.Domain))
             .is_true())
      return errorAt(P.place(), "an order alternates numbers with the indices, "
                                "as in 'S[i, j] -> [0, i, 1, j, 0]'");
    return Error::success();
  }

  Error completeOrder() {
    if (none_of(Pieces, [](const Piece &P) { return P.Section == "order"; })) {
      orderByNames();
      return Error::success();
    }
    for (auto [Which, S] : enumerate(M.Statements)) {
      if (S.Position.empty())
        return errorAt(*Places[Which], "'" + S.Name + "' has no order");
      for (const Statement &T : ArrayRef(M.Statements).take_front(Which)) {
        size_t Common = std::min(S.Position.size(), T.Position.size());
        if (equal(ArrayRef(S.Position).take_front(Common),
                  ArrayRef(T.Position).take_front(Common)))
          return errorAt(*Places[Which], "'" + S.Name + "' and '" + T.Name +
                                             "' have one place in the order");
      }
    }
    return Error::success();
  }

  void orderByNames() {
    const Statement *Last = nullptr;
    for (Statement &S : M.Statements) {
      if (Last) {
        size_t Shared =
            mismatch(S.Iterators, Last->Iterators).first - S.Iterators.begin();
        S.Position = Last->Position;
        S.Position.truncate(Shared + 1);
        ++S.Position.back();
      }
      S.Position.resize(S.depth() + 1);
      Last = &S;
    }
  }

  Model &M;
  std::vector<std::string> Parameters;
  std::vector<Piece> Pieces;
  /// Where each statement is declared.
  std::vector<const Token *> Places;
};

/// Pads the pieces of each statement to one length and unites them.
std::vector<isl::map>
uniteTimes(const Model &M, ArrayRef<std::pair<unsigned, isl::map>> Pieces) {
  int Length = 0;
  for (const auto &[Which, Time] : Pieces)
    Length = std::max(Length, Time.range_tuple_dim().release());
  std::vector<isl::map> Times(M.Statements.size());
  for (auto [Which, Time] : Pieces) {
    Time = isl::manage(isl_map_reset_tuple_id(Time.release(), isl_dim_out));
    for (int Dim = Time.range_tuple_dim().release(); Dim < Length; ++Dim)
      Time = Time.add_dims(isl::dim::out, 1).fix_si(isl::dim::out, Dim, 0);
    Time = Time.intersect_domain(M.Statements[Which].Domain);
    Times[Which] = Times[Which].is_null() ? Time : Times[Which].unite(Time);
  }
  return Times;
}

} // namespace

Access isochron::makeAccess(unsigned Array, bool IsWrite, const isl::map &Cells,
                            const isl::set &Domain) {
  Access A{Array, IsWrite, false, Cells.intersect_domain(Domain)};
  isl::map Function = Cells.is_single_valued().is_true() ? Cells : A.Relation;
  if (!Function.is_single_valued().is_true()) {
    A.IsUncertain = true;
    Function = isl::manage(isl_map_from_multi_aff(
        isl_multi_aff_zero(Cells.get_space().release())));
  }
  isl::pw_multi_aff Subscripts =
      isl::manage(isl_pw_multi_aff_from_map(Function.release()));
  for (int Dim = 0; Dim < Cells.range_tuple_dim().release(); ++Dim)
    A.Subscripts.push_back(Subscripts.at(Dim));
  return A;
}

Expected<Model> isochron::readModel(StringRef Text, StringRef File) {
  Expected<std::vector<Token>> All = scan(Text, File);
  if (!All)
    return All.takeError();
  Model M;
  M.Ctx = makeIslContext();
  {
    Budget Work(M.Ctx.get(), ReadOperations);
    if (Error E = ModelReader(M).read(*All))
      return E;
    if (Work.failed())
      return errorAt(All->front(), "the model is too complex to read");
  }
  return M;
}

bool isochron::looksLikeModel(StringRef Text) {
  // Only the notation of isl has braces.
  std::optional<std::vector<Token>> All = expectedToOptional(scan(Text, ""));
  return All && any_of(*All, [](const Token &T) { return T.is("{"); });
}

Expected<std::vector<isl::map>>
isochron::readTimes(const Model &M, StringRef Text, StringRef File) {
  Expected<std::vector<Token>> All = scan(Text, File);
  if (!All)
    return All.takeError();
  Tokens Rest = *All;
  std::vector<std::string> Parameters = parameterNames(M);
  Expected<std::vector<Tokens>> Parts = takeUnion(Rest, Parameters);
  if (!Parts)
    return Parts.takeError();
  if (Rest.front().Kind != Token::End)
    return expected("the end of the schedule", Rest.front());
  if (Parameters.size() > M.numParameters())
    return errorAt(All->front(),
                   "the model has no parameter '" + Parameters.back() + "'");

  Budget Work(M.Ctx.get(), ReadOperations);
  std::vector<std::pair<unsigned, isl::map>> Pieces;
  for (Tokens Part : *Parts) {
    auto Parsed = parseStatementMap(M, Part, Parameters);
    if (!Parsed)
      return Parsed.takeError();
    if (Error E =
            checkBounded(Parsed->second, M.Statements[Parsed->first], Part))
      return E;
    Pieces.push_back(*Parsed);
  }
  std::vector<isl::map> Times = uniteTimes(M, Pieces);
  for (auto [S, Time] : zip(M.Statements, Times)) {
    if (Time.is_null() || !S.Domain.intersect_params(M.Context)
                               .is_subset(Time.domain())
                               .is_true())
      return errorAt(All->front(),
                     "an instance of '" + S.Name + "' has no time");
    if (!Time.intersect_params(M.Context).is_single_valued().is_true())
      return errorAt(All->front(),
                     "an instance of '" + S.Name + "' has several times");
  }
  return Times;
}
