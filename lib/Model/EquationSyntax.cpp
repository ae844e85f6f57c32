#include "EquationSyntax.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

namespace {

bool isComparison(const Token &T) {
  return is_contained({"<", "<=", ">", ">=", "=", "!="}, T.Text);
}

bool isConnective(const Token &T) { return T.is("and") || T.is("or"); }

bool startsCondition(const Token &T) {
  return is_contained({"for", "forall", "where", "when", "if"}, T.Text);
}

/// Cuts at semicolons, and at the ends of lines that no operator joins.
std::vector<Tokens> splitLines(Tokens All) {
  std::vector<Tokens> Lines;
  const Token *Start = All.begin();
  int Depth = 0;
  for (const Token &T : All) {
    bool IsBreak = T.is(";") || T.Kind == Token::End;
    if (T.StartsLine && &T != Start && T.Kind != Token::Symbol) {
      const Token &Last = (&T)[-1];
      IsBreak |= !isConnective(T) && !T.is("if") && !isConnective(Last) &&
                 !startsCondition(Last) &&
                 (Last.Kind != Token::Symbol || Last.closes());
    }
    if (Depth == 0 && IsBreak) {
      if (&T != Start)
        Lines.emplace_back(Start, &T);
      Start = T.is(";") ? &T + 1 : &T;
    }
    Depth += int(T.opens()) - int(T.closes());
  }
  return Lines;
}

/// Removes the condition that ends \p Run, with the words that introduce it.
Expected<Tokens> takeCondition(Tokens &Run) {
  auto IsIntroduction = [](const Token &T) {
    return startsCondition(T) || T.is(",") || T.is(":");
  };
  int Depth = 0, Questions = 0;
  for (const Token &T : Run) {
    Depth += int(T.opens()) - int(T.closes());
    if (Depth > 0)
      continue;
    if (T.is("?") || (T.is(":") && Questions > 0)) {
      Questions += T.is("?") ? 1 : -1;
    } else if (IsIntroduction(T)) {
      Tokens Condition = Tokens(&T, Run.end()).drop_while(IsIntroduction);
      if (Condition.empty())
        return errorAt(T, "expected a condition after '" + T.Text + "'");
      Run = Tokens(Run.begin(), &T);
      return Condition;
    }
  }
  return Tokens();
}

Error splitParameters(Tokens Line, SystemText &System) {
  std::vector<Tokens> Parts = splitAt(Line, ":");
  if (Parts.empty() || Parts.size() > 2)
    return expected("'parameters N, M : condition'", *Line.begin());
  for (Tokens Name : splitAt(Parts.front(), ",")) {
    if (Name.size() != 1 || !Name.front().isVariable())
      return expected("a parameter's name", *Name.begin());
    if (!is_contained(System.Parameters, Name.front().Text))
      System.Parameters.push_back(Name.front().Text.str());
  }
  if (Parts.size() == 2 && !Parts.back().empty())
    System.Contexts.push_back(Parts.back());
  return Error::success();
}

Error splitLine(Tokens Line, SystemText &System) {
  const Token &First = Line.front(), &Second = Line.begin()[1];
  if (First.Kind != Token::Name)
    return expected("an equation", First);
  if (First.is("parameters"))
    return splitParameters(Line.drop_front(), System);
  if (First.is("domain") || startsCondition(First)) {
    Line = Line.drop_front(Line.size() > 1 && Second.is(":") ? 2 : 1);
    if (Line.empty())
      return errorAt(First, "expected a condition after '" + First.Text + "'");
    System.Domains.push_back(Line);
    return Error::success();
  }
  Mention Left = takeMention(Line);
  if (Line.empty() || (!Line.front().is("=") && !Line.front().is(":=")))
    return expected("'='", *Line.begin());
  Line = Line.drop_front();
  Expected<Tokens> Condition = takeCondition(Line);
  if (!Condition)
    return Condition.takeError();
  System.Equations.push_back({Left, Line, *Condition});
  return Error::success();
}

} // namespace

Mention isochron::takeMention(Tokens &Run) {
  Mention Result{&Run.front()};
  Run = Run.drop_front();
  Result.HasParentheses = !Run.empty() && Run.front().is("(");
  if (Result.HasParentheses)
    Result.Arguments = splitAt(takeBracketed(Run), ",");
  else
    while (!Run.empty() && Run.front().is("["))
      append_range(Result.Arguments, splitAt(takeBracketed(Run), ","));
  return Result;
}

Expected<SystemText> isochron::splitSystem(Tokens All) {
  SystemText System;
  for (Tokens Line : splitLines(All))
    if (Error E = splitLine(Line, System))
      return E;
  if (System.Equations.empty())
    return expected("an equation", All.back());
  return System;
}

std::string isochron::spellCondition(Tokens Condition) {
  auto IsEdge = [](const Token &T) {
    return isComparison(T) || isConnective(T) || T.is(",");
  };
  std::string Text = "(";
  int Depth = 0;
  unsigned Comparisons = 0;
  for (auto [At, T] : enumerate(Condition)) {
    Depth += int(T.opens()) - int(T.closes());
    Comparisons = isConnective(T) ? 0 : Comparisons + isComparison(T);
    bool IsList = At >= 1 && At + 1 < Condition.size() && Comparisons < 2 &&
                  Condition[At - 1].Kind == Token::Name &&
                  Condition[At + 1].Kind == Token::Name &&
                  (At == 1 || IsEdge(Condition[At - 2])) &&
                  (At + 2 == Condition.size() || IsEdge(Condition[At + 2]));
    if (Depth == 0 && T.is(",") && !IsList) {
      Text += ") and (";
      Comparisons = 0;
    } else {
      Text += T.Text.str() + " ";
    }
  }
  return Text + ")";
}
