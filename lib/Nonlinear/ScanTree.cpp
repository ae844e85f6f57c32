#include "isochron/Nonlinear/ScanTree.h"
#include "isochron/Algebra/RealRoots.h"

using namespace llvm;

namespace isochron {

Error checkBounded(const ScanTree &Tree, unsigned Parameters) {
  for (const ScanNode &Node : Tree) {
    if (Node.Kind == ScanNode::Loop && Node.Variable >= Parameters &&
        (Node.Lower.empty() || Node.Upper.empty()))
      return refuse("a domain is unbounded");
    if (Error E = checkBounded(Node.Body, Parameters))
      return E;
  }
  return Error::success();
}

std::optional<BigInt> evaluate(const RootBound &Bound, bool IsUpper,
                               ArrayRef<BigInt> Outer, Allowance &Work) {
  RealPoint Point(Work);
  for (const BigInt &Value : Outer)
    Point.push(Rational(Value, BigInt(1)));
  std::vector<RealNumber> Roots = Point.roots(Bound.Of);
  std::optional<unsigned> Position =
      Bound.positionAmong(Roots.size(), Outer.size());
  if (!Position)
    return std::nullopt;
  const RealNumber &Root = Roots[*Position];
  if (Bound.IsStrict)
    return IsUpper ? Root.ceil() - 1 : Root.floor() + 1;
  return IsUpper ? Root.floor() : Root.ceil();
}

namespace {

struct Interpreter {
  /// These return false if a bound has no value.
  bool run(const ScanTree &Tree);
  bool runLoop(const ScanNode &Loop);

  std::vector<BigInt> Values;
  Allowance &Work;
  function_ref<void(unsigned, ArrayRef<BigInt>)> Visit;
};

} // namespace

bool Interpreter::runLoop(const ScanNode &Loop) {
  bool IsParameter = Loop.Variable < Values.size();
  std::optional<BigInt> First, Last;
  if (IsParameter)
    First = Last = Values[Loop.Variable];
  for (bool IsUpper : {false, true})
    for (const RootBound &Bound : IsUpper ? Loop.Upper : Loop.Lower) {
      std::optional<BigInt> Value = evaluate(
          Bound, IsUpper, ArrayRef(Values).take_front(Loop.Variable), Work);
      if (!Value)
        return false;
      std::optional<BigInt> &End = IsUpper ? Last : First;
      if (!End || (IsUpper ? *Value < *End : *Value > *End))
        End = Value;
    }
  if (!First || !Last)
    return false;
  if (IsParameter)
    return *First > *Last || run(Loop.Body);
  for (Values.push_back(*First); Values.back() <= *Last; ++Values.back())
    if (!Work.spend(1) || !run(Loop.Body))
      return false;
  Values.pop_back();
  return true;
}

bool Interpreter::run(const ScanTree &Tree) {
  for (const ScanNode &Node : Tree) {
    if (Node.Kind == ScanNode::Loop && !runLoop(Node))
      return false;
    if (Node.Kind == ScanNode::Test && Node.Guard.holdsAt(Values) &&
        !run(Node.Body))
      return false;
    for (uint64_t Rest = Node.Members; Rest != 0; Rest &= Rest - 1)
      Visit(countr_zero(Rest), Values);
  }
  return true;
}

Error forEachPoint(const ScanTree &Tree, ArrayRef<BigInt> Parameters,
                   Allowance &Work,
                   function_ref<void(unsigned, ArrayRef<BigInt>)> Visit) {
  bool IsDone = Interpreter{Parameters, Work, Visit}.run(Tree);
  if (Error E = Work.check("listing the points"))
    return E;
  return IsDone ? Error::success()
                : refuse("a bound has no value for these parameters");
}

} // namespace isochron
