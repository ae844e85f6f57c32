/// \file
/// Reads integers, conditions and addresses as polynomials in the iterators
/// and the invariants.
///
/// Sums and products are right modulo a power of two whatever wraps. Only an
/// extension, a comparison or a division needs the polynomial to be in range,
/// and then that becomes a run-time guard. In
///
///   for (unsigned i = 0; i < n; ++i) ... A[i * m - 1] ...
///
/// the offset is 4*i*m - 4, given that 0 <= i*m - 1 < 2^32.
#ifndef ISOCHRON_LIFT_EVALUATOR_H
#define ISOCHRON_LIFT_EVALUATOR_H

#include "Polynomial.h"
#include "Scratch.h"
#include "llvm/IR/IRBuilder.h"
#include <deque>
#include <numeric>
#include <set>

namespace isochron::lift {

struct Condition {
  enum Shape : uint8_t { NonNegative, Zero, NonZero, And, Or };
  Shape Kind = NonNegative;
  Polynomial Tested;
  const Condition *Left = nullptr, *Right = nullptr;

  bool isLeaf() const { return !Left; }
};

/// An unknown of the polynomials. No monomial has two that vary.
struct Atom {
  enum Shape : uint8_t {
    Invariant, ///< Source, as a signed number; 0 or 1 for a truth value.
    Data,      ///< The same, of a value that varies in an unknown way.
    Iterator,  ///< Of the loop Owner.
    // The operands of the rest are affine.
    Floor,     ///< First / Second, a positive constant, rounded down.
    Quotient,  ///< The same, rounded towards zero.
    Modulo,    ///< What Floor leaves.
    Remainder, ///< What Quotient leaves.
    Min,
    Max,
    Select, ///< Choice ? First : Second.
    // The operands of these are atoms. Only quadraticAddresses() makes them.
    Pairs,  ///< First * (First - 1) / 2.
    Product ///< First * Second.
  };
  Shape Kind = Invariant;
  llvm::Value *Source = nullptr;
  const llvm::Loop *Owner = nullptr;
  Polynomial First, Second;
  const Condition *Choice = nullptr;

  bool isQuadratic() const { return Kind == Pairs || Kind == Product; }
  bool roundsDown() const { return Kind == Floor || Kind == Modulo; }
  bool divides() const {
    return roundsDown() || Kind == Quotient || Kind == Remainder;
  }
};

/// The claim that Value fits a signed or an unsigned integer.
struct Requirement {
  Polynomial Value;
  unsigned Bits = 64;
  bool IsSigned = true;
  /// The position in Scratch::Order of the block throughout which it must hold,
  /// unless that is wherever the value is used.
  std::optional<unsigned> Place;

  bool operator<(const Requirement &Other) const {
    return std::tie(Value, Bits, IsSigned, Place) <
           std::tie(Other.Value, Other.Bits, Other.IsSigned, Other.Place);
  }
};
using Requirements = std::set<Requirement>;

/// Where Needs hold, an integer equals Value modulo 2 to the power of its
/// width.
struct Form {
  Polynomial Value;
  /// Value is the integer read as signed, unless that is poison.
  bool IsExact = false;
  Requirements Needs;
};

struct Test {
  const Condition *Holds = nullptr; ///< Null if data decides.
  Requirements Needs;
};

/// Bytes past one of several pointers.
struct Address {
  /// More than one for buffers that take turns; Plane says which.
  llvm::SmallVector<llvm::Value *, 1> Roots;
  Polynomial Plane;
  Form Offset;
  /// The sizes of the array types indexed on the way.
  std::set<int64_t> RowSizes;
};

/// Growth * Row * (Row - 1) / 2 + Slope * Row + Rest.
struct Parabola {
  int64_t Growth = 0;
  Polynomial Row;   ///< Affine.
  Polynomial Slope; ///< Invariant.
  Polynomial Rest;  ///< Not quadratic.
};

/// The iterator of a loop starts at Start and goes up by one.
struct Iteration {
  Polynomial Start;
  unsigned Atom = 0;
  llvm::PHINode *Variable = nullptr; ///< The source's counter, if it has one.
};

/// May add instructions to the prologue. The nest must be in loop-closed form,
/// and its control flow must not change meanwhile.
class Evaluator {
public:
  explicit Evaluator(Scratch &Nest) : Nest(Nest) {}

  /// \p V is an integer of at most 64 bits.
  Form form(llvm::Value *V);
  Test test(llvm::Value *V);
  Address address(llvm::Value *V);
  const Iteration &iteration(const llvm::Loop *L);
  /// The iterations of \p L so far.
  Polynomial counter(const llvm::Loop *L);

  /// The invariant terms by which \p Phi grows in each iteration.
  struct Step {
    llvm::SmallVector<std::pair<llvm::Value *, int64_t>, 1> Terms;
    int64_t Constant = 0;
    bool NeverWraps = true;
  };
  std::optional<Step> findStep(llvm::PHINode &Phi) const;

  const Atom &atom(unsigned Index) const { return Atoms[Index]; }
  bool isInvariant(const Monomial &M) const;
  bool isInvariant(const Polynomial &P) const;
  bool hasData(const Polynomial &P) const;
  /// A product of invariants counts as a parameter.
  bool isAffine(const Polynomial &P) const;
  bool isAffine(const Condition &C) const;
  /// Whether \p Holds is true of an atom of \p P or, in turn, of its operands.
  bool anyAtom(const Polynomial &P,
               llvm::function_ref<bool(const Atom &)> Holds) const;
  bool anyAtom(const Condition &C,
               llvm::function_ref<bool(const Atom &)> Holds) const;
  /// Writes \p P as a sum of monomials of invariants times affine factors.
  std::map<Monomial, Polynomial> factorise(const Polynomial &P) const;
  /// The invariant factor of each atom of \p P that varies.
  std::map<unsigned, Polynomial> stepsOf(const Polynomial &P) const;
  /// Emits an invariant in the prologue, as an i64 that may wrap.
  llvm::Value *emitInvariant(const Polynomial &P) const;
  /// Emits, as an i64, a term made of invariants and data.
  llvm::Value *emitTerm(llvm::IRBuilderBase &B, const Monomial &M,
                        int64_t Scale) const;
  const Condition *negate(const Condition *C);

  /// Reads the addresses of loads and stores as address() does, and also where
  /// counters are multiplied or grow by a varying step.
  llvm::SmallVector<Address, 0>
  quadraticAddresses(llvm::ArrayRef<llvm::Instruction *> Accesses);
  bool isQuadratic(const Polynomial &P) const;
  std::optional<Parabola> asParabola(const Polynomial &P);
  /// The product in the form that quadraticAddresses() uses. It is right where
  /// \p Needs, to which this may add, hold.
  std::optional<Polynomial> multiply(const Polynomial &A, const Polynomial &B,
                                     Requirements &Needs);
  /// The same for X * (X - 1) / 2.
  std::optional<Polynomial> pairs(const Polynomial &X, Requirements &Needs);
  /// The invariants that multiply() has squared to make \p P.
  llvm::SmallVector<Polynomial, 1> squaredInvariants(const Polynomial &P) const;

private:
  using MaybeForm = std::optional<Form>;

  Polynomial intern(const Atom &A);
  Form opaque(llvm::Value *V);
  MaybeForm evaluate(llvm::Instruction &I);
  MaybeForm arithmetic(llvm::Instruction &I);
  MaybeForm bitwise(llvm::Instruction &I);
  MaybeForm division(llvm::Instruction &I);
  MaybeForm intrinsic(llvm::Instruction &I);
  MaybeForm extension(llvm::Instruction &I);
  MaybeForm induction(llvm::PHINode &Phi, const Form &Start);
  bool staysNear(const Polynomial &Place, const Polynomial &Length);
  MaybeForm wrapAround(llvm::Instruction &I);
  std::optional<Polynomial> asBit(const Condition &C) const;
  MaybeForm select(llvm::Value *Choice, const Form &Then, const Form &Else);
  MaybeForm inRange(Form F, unsigned Bits, bool IsSigned);
  MaybeForm exactly(llvm::Value *V, bool IsSigned);
  Polynomial floor(const Polynomial &P, int64_t Divisor);
  Polynomial modulo(const Polynomial &P, int64_t Divisor);
  Form stepForm(const Step &S);

  const Condition *leaf(Condition::Shape Kind, Polynomial Tested);
  const Condition *join(Condition::Shape Kind, const Condition *Left,
                        const Condition *Right);
  const Condition *countSteps(const Condition *C, Requirements &Needs);
  Test evaluateTest(llvm::Instruction &I);
  Test compareIntegers(llvm::ICmpInst &Compare);
  Test comparePointers(llvm::ICmpInst &Compare);
  const Condition *compareSigned(llvm::CmpInst::Predicate Predicate,
                                 const Polynomial &Difference);
  unsigned depthOf(const Polynomial &P) const;

  /// To - From in bytes, required to be a multiple of \p Unit.
  Form distance(llvm::Value *To, llvm::Value *From, int64_t Unit);
  std::optional<Address> evaluateAddress(llvm::Instruction &I);
  std::optional<Address> indexAddress(llvm::GetElementPtrInst &Index);
  std::optional<Address> selectAddress(llvm::SelectInst &Select);
  std::optional<Address> rotation(llvm::PHINode &Phi);

  Polynomial pairsOfAtom(unsigned X, Requirements &Needs);
  MaybeForm half(llvm::Instruction &I);
  Address place(llvm::Value *V);
  Address placeIf(llvm::Value *V, llvm::PHINode &Phi, const Address &Guess);
  void requireIn(const llvm::BasicBlock *BB, const Requirements &Needs,
                 Requirements &All) const;
  Polynomial withoutClamps(const Polynomial &Step) const;
  std::optional<Address> runningSum(llvm::PHINode &Phi);
  std::optional<Address> afterSkippedLoop(llvm::PHINode &Phi);
  std::optional<Address> carried(llvm::PHINode &Phi);

  Scratch &Nest;
  std::deque<Atom> Atoms;
  std::deque<Condition> Conditions;
  llvm::DenseMap<llvm::Value *, Form> Forms;
  llvm::DenseMap<llvm::Value *, Test> Tests;
  llvm::DenseMap<llvm::Value *, Address> Addresses;
  llvm::DenseMap<std::pair<llvm::Value *, llvm::Value *>, Form> Distances;
  std::map<std::pair<llvm::Value *, bool>, llvm::Value *> Extensions;
  std::map<const llvm::Loop *, Iteration> Iterations;
  std::map<std::pair<Polynomial, Polynomial>, llvm::Value *> StepCounts;
  std::map<unsigned, llvm::Value *> InvariantPairs;
  bool ReadsQuadratics = false;
  unsigned RunningSums = 0;
  /// Bounds the recursion.
  unsigned Depth = 0;
  static constexpr unsigned MaxDepth = 200;
};

/// Whether Polly can be shown \p T as the condition of a branch.
bool isStaticControl(const Test &T, const Evaluator &Values);

} // namespace isochron::lift

#endif
