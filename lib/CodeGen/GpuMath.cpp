/// \file
/// Each function reduces its argument to a short range and sums a Taylor
/// series.

#include "GpuMath.h"
#include <cmath>

using namespace isochron;
using namespace llvm;

namespace {

/// A constant to twice the precision of a double.
struct LongConstant {
  double Head, Tail;
};
constexpr LongConstant Ln2{numbers::ln2, 2.3190468138462996e-17},
    HalfPi{numbers::pi / 2, 6.123233995736766e-17};

/// Below this, an angle's number of quarter turns leaves half of a double's
/// bits.
constexpr double LargestAngle = 1 << 24;

/// Arithmetic in float or double.
class Series {
public:
  Series(IRBuilderBase &B, Type *Ty, bool Fuses)
      : B(B), Ty(Ty), Int(B.getIntNTy(Ty->getScalarSizeInBits())), Fuses(Fuses),
        IsDouble(Ty->isDoubleTy()), FractionBits(IsDouble ? 52 : 23),
        Bias(IsDouble ? 1023 : 127) {}

  Value *number(double X) const { return ConstantFP::get(Ty, X); }
  Value *exp(Value *X);
  Value *exp2(Value *X);
  Value *tanh(Value *X);
  /// The natural logarithm times \p Scale.
  Value *log(Value *X, double Scale = 1);
  Value *pow(Value *X, Value *Y);
  Value *powi(Value *X, Value *Count);
  /// The sine and the cosine.
  std::pair<Value *, Value *> turn(Value *X);
  Value *abs(Value *X) { return B.CreateUnaryIntrinsic(Intrinsic::fabs, X); }

private:
  /// A whole number of steps, as an integer, and what is left.
  struct Reduced {
    Value *Steps, *Rest;
  };

  Value *integer(int64_t X) const { return ConstantInt::getSigned(Int, X); }
  Value *bits(Value *X) { return B.CreateBitCast(X, Int); }
  Value *clamp(Value *X, double Limit);
  Reduced reduce(Value *X, LongConstant Step);
  Value *sum(Value *X, int Terms, function_ref<double(int)> Coefficient);
  Value *expm1(Value *Small);
  Value *powerOfTwo(Value *Exponent);
  Value *scaledExp(Reduced X);

  IRBuilderBase &B;
  Type *Ty, *Int;
  bool Fuses, IsDouble;
  int FractionBits, Bias;
};

} // namespace

static double factorial(int N) { return N < 2 ? 1 : N * factorial(N - 1); }

/// A NaN passes.
Value *Series::clamp(Value *X, double Limit) {
  X = B.CreateSelect(B.CreateFCmpOGT(X, number(Limit)), number(Limit), X);
  return B.CreateSelect(B.CreateFCmpOLT(X, number(-Limit)), number(-Limit), X);
}

Series::Reduced Series::reduce(Value *X, LongConstant Step) {
  // Adding this rounds to a whole number, which lands in the low bits.
  Value *Shift = number(std::ldexp(1.5, FractionBits));
  Value *Shifted = B.CreateFAdd(B.CreateFMul(X, number(1 / Step.Head)), Shift);
  Value *Steps = B.CreateFSub(Shifted, Shift);
  // Each part has so few bits that its product with the steps is exact.
  double Left = Step.Head;
  for (int Bits : {FractionBits / 2, FractionBits}) {
    double Part = std::ldexp(std::trunc(std::ldexp(Left, Bits)), -Bits);
    X = emitMultiplyAdd(B, Steps, number(-Part), X, Fuses);
    Left -= Part;
  }
  return {B.CreateSub(bits(Shifted), bits(Shift)),
          emitMultiplyAdd(B, Steps, number(-(Left + Step.Tail)), X, Fuses)};
}

Value *Series::sum(Value *X, int Terms, function_ref<double(int)> Coefficient) {
  Value *Sum = number(Coefficient(Terms - 1));
  for (int Power = Terms - 1; Power-- > 0;)
    Sum = emitMultiplyAdd(B, Sum, X, number(Coefficient(Power)), Fuses);
  return Sum;
}

Value *Series::expm1(Value *Small) {
  return B.CreateFMul(Small, sum(Small, IsDouble ? 13 : 7,
                                 [](int N) { return 1 / factorial(N + 1); }));
}

Value *Series::powerOfTwo(Value *Exponent) {
  return B.CreateBitCast(
      B.CreateShl(B.CreateAdd(Exponent, integer(Bias)), FractionBits), Ty);
}

/// Scales in two halves, so that the result may overflow or be subnormal.
Value *Series::scaledExp(Reduced X) {
  Value *Half = B.CreateAShr(X.Steps, 1);
  Value *Near = B.CreateFAdd(expm1(X.Rest), number(1));
  return B.CreateFMul(B.CreateFMul(Near, powerOfTwo(Half)),
                      powerOfTwo(B.CreateSub(X.Steps, Half)));
}

Value *Series::exp(Value *X) { return scaledExp(reduce(clamp(X, Bias), Ln2)); }

Value *Series::exp2(Value *X) {
  auto [Steps, Rest] = reduce(clamp(X, 1.5 * Bias), {1, 0});
  return scaledExp({Steps, B.CreateFMul(Rest, number(Ln2.Head))});
}

Value *Series::tanh(Value *X) {
  constexpr double Saturated = 20;
  auto [Steps, Rest] =
      reduce(B.CreateFMul(clamp(X, Saturated), number(2)), Ln2);
  Value *Scale = powerOfTwo(Steps);
  Value *Excess = emitMultiplyAdd(B, Scale, expm1(Rest),
                                  B.CreateFSub(Scale, number(1)), Fuses);
  return B.CreateFDiv(Excess, B.CreateFAdd(Excess, number(2)));
}

/// With X = 2^E M and M near 1, log M = 2 atanh((M - 1) / (M + 1)).
Value *Series::log(Value *X, double Scale) {
  Value *IsTiny = B.CreateFCmpOLT(X, number(std::ldexp(1, 1 - Bias)));
  Value *Bits = bits(B.CreateSelect(
      IsTiny, B.CreateFMul(X, number(std::ldexp(1, FractionBits))), X));
  Value *E = B.CreateAShr(B.CreateSub(Bits, bits(number(numbers::inv_sqrt2))),
                          FractionBits);
  Value *M =
      B.CreateBitCast(B.CreateSub(Bits, B.CreateShl(E, FractionBits)), Ty);
  E = B.CreateSub(E, B.CreateSelect(IsTiny, integer(FractionBits), integer(0)));
  Value *S =
      B.CreateFDiv(B.CreateFSub(M, number(1)), B.CreateFAdd(M, number(1)));
  Value *Near =
      B.CreateFMul(S, sum(B.CreateFMul(S, S), IsDouble ? 11 : 5,
                          [&](int N) { return 2 * Scale / (2 * N + 1); }));
  Value *Result = emitMultiplyAdd(B, B.CreateSIToFP(E, Ty),
                                  number(Ln2.Head * Scale), Near, Fuses);
  Result = B.CreateSelect(B.CreateFCmpOEQ(X, number(HUGE_VAL)), X, Result);
  Result =
      B.CreateSelect(B.CreateFCmpOEQ(X, number(0)), number(-HUGE_VAL), Result);
  return B.CreateSelect(B.CreateFCmpULT(X, number(0)), ConstantFP::getNaN(Ty),
                        Result);
}

Value *Series::pow(Value *X, Value *Y) {
  auto IsWhole = [&](Value *V) {
    return B.CreateFCmpOEQ(V, B.CreateUnaryIntrinsic(Intrinsic::trunc, V));
  };
  Value *IsOne = B.CreateOr(B.CreateFCmpOEQ(Y, number(0)),
                            B.CreateFCmpOEQ(abs(X), number(1)));
  Value *Size =
      B.CreateSelect(IsOne, number(1), exp(B.CreateFMul(Y, log(abs(X)))));
  Value *OfNegative = B.CreateSelect(
      IsWhole(B.CreateFMul(Y, number(0.5))), Size,
      B.CreateSelect(IsWhole(Y), B.CreateFNeg(Size), ConstantFP::getNaN(Ty)));
  return B.CreateSelect(B.CreateFCmpOLT(X, number(0)), OfNegative, Size);
}

/// A known count makes products, as it does on the host.
Value *Series::powi(Value *X, Value *Count) {
  auto *Known = dyn_cast<ConstantInt>(Count);
  if (!Known)
    return pow(X, B.CreateSIToFP(Count, Ty));
  Value *Product = number(1);
  for (int64_t Left = std::abs(Known->getSExtValue()); Left > 0; Left /= 2) {
    Product = Left % 2 ? B.CreateFMul(Product, X) : Product;
    X = B.CreateFMul(X, X);
  }
  return Known->isNegative() ? B.CreateFDiv(number(1), Product) : Product;
}

std::pair<Value *, Value *> Series::turn(Value *X) {
  // Near a zero, a float's bits all cancel.
  auto [Quarters, Exact] =
      Series(B, B.getDoubleTy(), Fuses)
          .reduce(B.CreateFPExt(X, B.getDoubleTy()), HalfPi);
  Value *Rest = B.CreateFPTrunc(Exact, Ty), *Square = B.CreateFMul(Rest, Rest);
  auto Alternate = [&](int First) {
    return sum(Square, IsDouble ? 9 : 5, [&](int N) {
      return (N % 2 ? -1 : 1) / factorial(2 * N + First);
    });
  };
  Value *Sine = B.CreateFMul(Rest, Alternate(1)), *Cosine = Alternate(0);
  auto SineAfter = [&](Value *Count) {
    Value *Size =
        B.CreateSelect(B.CreateIsNull(B.CreateAnd(Count, 1)), Sine, Cosine);
    return B.CreateSelect(B.CreateIsNull(B.CreateAnd(Count, 2)), Size,
                          B.CreateFNeg(Size));
  };
  return {SineAfter(Quarters), SineAfter(B.CreateAdd(Quarters, B.getInt64(1)))};
}

/// "exp" for exp, expf and llvm.exp.f32.
static StringRef functionOf(const CallInst &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  if (Name.consume_front("llvm."))
    return Name.split('.').first;
  return Name.drop_back(Call.getType()->isFloatTy());
}

bool isochron::takesAngle(const CallInst &Call) {
  return is_contained({"sin", "cos", "tan"}, functionOf(Call));
}

bool isochron::canApproximate(const CallInst &Call) {
  return isa<FPMathOperator>(Call) && Call.hasApproxFunc() &&
         Call.doesNotAccessMemory() &&
         (takesAngle(Call) ||
          is_contained({"exp", "exp2", "exp10", "log", "log2", "log10", "pow",
                        "powi", "tanh"},
                       functionOf(Call)));
}

DeviceResult isochron::emitApproximation(IRBuilderBase &B, const CallInst &Call,
                                         bool Fuses) {
  Series In(B, Call.getType(), Fuses);
  StringRef Name = functionOf(Call);
  Value *X = Call.getArgOperand(0);
  if (takesAngle(Call)) {
    auto [Sine, Cosine] = In.turn(X);
    return {Name == "sin"   ? Sine
            : Name == "cos" ? Cosine
                            : B.CreateFDiv(Sine, Cosine),
            B.CreateFCmpOGT(In.abs(X), In.number(LargestAngle))};
  }
  if (Name.starts_with("log"))
    return {In.log(X, Name == "log2"    ? numbers::log2e
                      : Name == "log10" ? numbers::log10e
                                        : 1)};
  if (Name == "pow")
    return {In.pow(X, Call.getArgOperand(1))};
  if (Name == "powi")
    return {In.powi(X, Call.getArgOperand(1))};
  if (Name == "exp10")
    return {In.exp(B.CreateFMul(X, In.number(numbers::ln10)))};
  return {Name == "exp" ? In.exp(X) : Name == "exp2" ? In.exp2(X) : In.tanh(X)};
}
