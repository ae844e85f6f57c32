#include "isochron/Nonlinear/PolynomialModel.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace isochron {

using Image = PolynomialModel::Image;

namespace {

/// "Name[Iterators] -> Target[Subscripts] : Condition", with parts left out.
struct Entry {
  const Token *Section = nullptr, *Name = nullptr, *Target = nullptr;
  std::vector<std::string> Iterators;
  Tokens Subscripts;
  std::optional<Tokens> Condition;
};

class ModelReader {
public:
  Expected<PolynomialModel> run(Tokens All);

private:
  Error takeSection(Tokens &Rest);
  Error splitEntry(const Token &Section, Tokens Run);
  void noteParameters(Tokens Run, ArrayRef<std::string> Iterators);
  Error addDomain(const Entry &E);
  Error addImage(const Entry &E);
  Expected<PolynomialModel::Statement *> findStatement(const Token &Name,
                                                       size_t Depth);

  PolynomialModel M;
  std::vector<Entry> Entries;
};

} // namespace

std::vector<std::string> PolynomialModel::namesIn(const Statement &S) const {
  std::vector<std::string> Names = Parameters;
  append_range(Names, S.Iterators);
  return Names;
}

static Expected<Tokens> takeTuple(Tokens &Run, const Token *&Name) {
  Name = Run.begin();
  if (Run.empty() || !Name->isVariable())
    return expected("a name", *Name);
  Run = Run.drop_front();
  if (Run.empty() || !Run.front().is("["))
    return expected("'['", *Run.begin());
  return takeBracketed(Run);
}

void ModelReader::noteParameters(Tokens Run, ArrayRef<std::string> Iterators) {
  for (const Token &T : Run)
    if (T.isVariable() && !is_contained(Iterators, T.Text) &&
        !is_contained(M.Parameters, T.Text))
      M.Parameters.push_back(T.Text.str());
}

Error ModelReader::splitEntry(const Token &Section, Tokens Run) {
  Entry &E = Entries.emplace_back(Entry{&Section});
  bool IsImage = !Section.is("context") && !Section.is("domain");
  if (!Section.is("context")) {
    Expected<Tokens> Iterators = takeTuple(Run, E.Name);
    if (!Iterators)
      return Iterators.takeError();
    for (Tokens Name : splitAt(*Iterators, ",")) {
      if (Name.size() != 1 || !Name[0].isVariable() ||
          is_contained(E.Iterators, Name[0].Text))
        return expected("the name of a new iterator", *Name.begin());
      E.Iterators.push_back(Name[0].Text.str());
    }
  }
  if (IsImage) {
    if (Run.empty() || !Run.front().is("->"))
      return expected("'->'", *Run.begin());
    Run = Run.drop_front();
    if (Error Failure = takeTuple(Run, E.Target).moveInto(E.Subscripts))
      return Failure;
    noteParameters(E.Subscripts, E.Iterators);
  }
  if (Run.empty())
    return Error::success();
  if (IsImage || !Run.front().is(":"))
    return expected(IsImage ? "';' or '}'" : "':'", Run.front());
  if (Run.size() > 1)
    E.Condition = Run.drop_front();
  noteParameters(Run, E.Iterators);
  return Error::success();
}

Error ModelReader::takeSection(Tokens &Rest) {
  const Token &Section = Rest.consume_front();
  if (!is_contained({"context", "domain", "read", "write", "dependence"},
                    Section.Text))
    return expected("context, domain, read, write or dependence", Section);
  Expected<std::vector<Tokens>> Parts = takeUnion(Rest, M.Parameters);
  if (!Parts)
    return Parts.takeError();
  for (Tokens Run : *Parts)
    if (Error E = splitEntry(Section, Run))
      return E;
  return Error::success();
}

Expected<PolynomialModel::Statement *>
ModelReader::findStatement(const Token &Name, size_t Depth) {
  for (PolynomialModel::Statement &S : M.Statements) {
    if (S.Name != Name.Text)
      continue;
    if (S.Iterators.size() == Depth)
      return &S;
    return errorAt(Name, "'" + Name.Text + "' has " +
                             Twine(S.Iterators.size()) +
                             " iterators in its domain");
  }
  return errorAt(Name, "'" + Name.Text + "' has no domain");
}

Error ModelReader::addDomain(const Entry &E) {
  SignFormula Condition;
  if (E.Condition)
    if (Error Failure = readFormula(*E.Condition, M.namesIn({"", E.Iterators}))
                            .moveInto(Condition))
      return Failure;
  if (!E.Name) {
    M.Context.Parts.push_back(Condition);
    return Error::success();
  }
  if (none_of(M.Statements, [&](auto &S) { return S.Name == E.Name->Text; })) {
    M.Statements.push_back({E.Name->Text.str(), E.Iterators, Condition});
    return Error::success();
  }
  auto Earlier = findStatement(*E.Name, E.Iterators.size());
  if (!Earlier)
    return Earlier.takeError();
  (*Earlier)->Domain = {SignFormula::Or, {(*Earlier)->Domain, Condition}};
  return Error::success();
}

Error ModelReader::addImage(const Entry &E) {
  auto Source = findStatement(*E.Name, E.Iterators.size());
  if (!Source)
    return Source.takeError();
  Image Result{E.Section->is("read") ? Image::Read : Image::Write,
               E.Target->Text.str()};
  for (Tokens Subscript : splitAt(E.Subscripts, ","))
    if (Error Failure = readPolynomial(Subscript, M.namesIn({"", E.Iterators}))
                            .moveInto(Result.Subscripts.emplace_back()))
      return Failure;
  if (E.Section->is("dependence")) {
    Result.Kind = Image::Dependence;
    if (Error Failure =
            findStatement(*E.Target, Result.Subscripts.size()).takeError())
      return Failure;
  }
  (*Source)->Images.push_back(std::move(Result));
  return Error::success();
}

Expected<PolynomialModel> ModelReader::run(Tokens All) {
  for (Tokens Rest = All; Rest.front().Kind != Token::End;)
    if (Error Failure = takeSection(Rest))
      return Failure;
  for (const Entry &E : Entries) {
    for (const std::string &Iterator : E.Iterators)
      if (is_contained(M.Parameters, Iterator))
        return errorAt(*E.Name,
                       "'" + Iterator + "' is an iterator and a parameter");
    if (!E.Target)
      if (Error Failure = addDomain(E))
        return Failure;
  }
  if (M.Statements.empty())
    return expected("a domain", All.back());
  for (const Entry &E : Entries)
    if (E.Target)
      if (Error Failure = addImage(E))
        return Failure;
  return std::move(M);
}

Expected<PolynomialModel> readPolynomialModel(StringRef Text, StringRef File) {
  Expected<std::vector<Token>> All = scan(Text, File);
  if (!All)
    return All.takeError();
  return ModelReader().run(*All);
}

} // namespace isochron
