/// \file
/// Reads the comparisons in a loop of the host as signs of polynomials in the
/// iteration numbers, which count from zero, and in other values.
#ifndef ISOCHRON_LIFT_LOOPREADER_H
#define ISOCHRON_LIFT_LOOPREADER_H

#include "isochron/Algebra/SignFormula.h"
#include "isochron/Lift/EntryValues.h"

namespace isochron {

/// The claim that in all iterations Value fits a signed integer of Bits bits.
struct Need {
  ExactPolynomial Value;
  unsigned Bits = 64;
  bool IsNonNegative = false;
};
using Needs = std::vector<Need>;

/// Where Given holds, an integer equals Value modulo 2 to its width.
struct Reading {
  ExactPolynomial Value;
  /// Value is the integer read as signed, unless that is poison.
  bool IsExact = true;
  Needs Given;
};

/// The leaves of Holds are all of the kind NonNegative.
struct Comparison {
  SignFormula Holds;
  Needs Given;
};

/// A number of bytes past a pointer.
struct Place {
  llvm::Value *Base = nullptr;
  Reading Offset;
};

/// A phi that grows by Step in each iteration; a pointer, by that many bytes.
struct Induction {
  llvm::Value *Start = nullptr, *Step = nullptr;
  bool NeverWraps = false;

  /// The value \p Count iterations, an i64, after it was \p From.
  llvm::Value *emitAfter(llvm::IRBuilderBase &B, llvm::Value *From,
                         llvm::Value *Count) const;
};
std::optional<Induction> findInduction(llvm::PHINode &Phi, const llvm::Loop &L);

class LoopReader {
public:
  /// The iteration number of Owner, or else Source as a signed number.
  struct Symbol {
    const llvm::Loop *Owner = nullptr;
    llvm::Value *Source = nullptr;
  };
  /// The variable that numbers the iterations of the loop itself.
  static constexpr unsigned Counter = 0;

  /// What \p Entry calls invariant is not looked into.
  LoopReader(const llvm::Loop &L, const llvm::LoopInfo &Loops,
             EntryValues *Entry = nullptr)
      : L(L), Loops(Loops), Entry(Entry), Symbols{{&L}} {}

  std::optional<Comparison> compare(llvm::ICmpInst &Compare);
  Place locate(llvm::Value *Pointer);
  /// The integer that \p Conversion extends, or turns into a real number.
  std::optional<Reading> readConverted(llvm::CastInst &Conversion);

  const Symbol &symbol(unsigned Variable) const { return Symbols[Variable]; }
  /// The total degree of \p P in the iteration numbers.
  unsigned degreeOf(const ExactPolynomial &P) const;
  /// The variable of \p P that belongs to the deepest loop, if it has any.
  std::optional<unsigned> deepestCounter(const ExactPolynomial &P) const;

private:
  Reading read(llvm::Value *V);
  Reading readExactly(llvm::Value *V);
  std::optional<Reading> readInstruction(llvm::Instruction &I);
  std::optional<Reading> readArithmetic(llvm::Instruction &I);
  SignFormula hasNoSign(llvm::Value *V, Reading &R);
  /// How far the induction \p V has come from its start, which is returned.
  llvm::Value *advance(llvm::Value *V, Reading &Distance);
  ExactPolynomial intern(Symbol S);
  bool isOpaque(llvm::Value *V);

  const llvm::Loop &L;
  const llvm::LoopInfo &Loops;
  EntryValues *Entry;
  std::vector<Symbol> Symbols;
  llvm::DenseMap<std::pair<const llvm::Loop *, llvm::Value *>, unsigned>
      Numbers{{{&L, nullptr}, Counter}};
  llvm::DenseMap<llvm::Value *, Reading> Readings;
  unsigned Depth = 0;
};

} // namespace isochron

#endif
