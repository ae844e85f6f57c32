#include "isochron/Schedule/RowProgram.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace isochron;
using llvm::ArrayRef;

/// The parameters with which some iterator grows.
static llvm::SmallBitVector findBounding(unsigned NumParameters,
                                         ArrayRef<DependenceCone> Cones) {
  llvm::SmallBitVector Bounding(NumParameters);
  for (const DependenceCone &Cone : Cones)
    for (const IntVector &G : Cone.Points)
      if (G[0] == 0 && !(isZero(Cone.source(G)) && isZero(Cone.sink(G))))
        for (auto [Which, Step] : llvm::enumerate(Cone.parameters(G)))
          if (Step != 0)
            Bounding.set(Which);
  return Bounding;
}

RowProgram::RowProgram(const Model &M, ArrayRef<unsigned> Statements,
                       ArrayRef<DependenceCone> Cones, ArrayRef<int64_t> Sizes)
    : Sizes(Sizes) {
  llvm::SmallBitVector Bounding =
      findBounding(M.numParameters() + Sizes.size(), Cones);
  for (unsigned Which : Statements) {
    Form &F = Forms[Which];
    // Earlier variables are minimised first, so ties go to outer iterators.
    F.Iterators.resize(M.Statements[Which].depth());
    for (LinearExpr &Coefficient : llvm::reverse(F.Iterators))
      Coefficient = addSignedVariable();
    F.Parameters.resize(Bounding.size());
    for (unsigned Parameter : Bounding.set_bits())
      F.Parameters[Parameter] = addSignedVariable();
    F.Constant = addSignedVariable();
  }
}

RowProgram RowProgram::withNonNegativeSlopes(const Model &M,
                                             ArrayRef<unsigned> Statements) {
  RowProgram Program;
  for (unsigned Which : Statements) {
    Form &F = Program.Forms[Which];
    F.Iterators.resize(M.Statements[Which].depth());
    for (LinearExpr &Coefficient : F.Iterators)
      Coefficient = Program.addVariable();
    F.Constant = Program.addVariable();
  }
  return Program;
}

RowProgram RowProgram::withSharedSlopes(const Model &M,
                                        ArrayRef<unsigned> Statements) {
  RowProgram Program;
  for (unsigned Which : Statements)
    if (M.Statements[Which].depth() > Program.Shared.size())
      Program.Shared.resize(M.Statements[Which].depth());
  for (LinearExpr &Coefficient : llvm::reverse(Program.Shared))
    Coefficient = Program.addSignedVariable();
  for (unsigned Which : Statements)
    llvm::append_range(
        Program.Forms[Which].Iterators,
        Program.sharedSlopes().take_front(M.Statements[Which].depth()));
  return Program;
}

static void addValue(LinearExpr &Sum, int64_t Sign, const RowProgram::Form &F,
                     ArrayRef<int64_t> G, ArrayRef<int64_t> Instance) {
  for (auto [Coefficient, Value] : llvm::zip_equal(F.Iterators, Instance))
    Sum.add(Coefficient, Sign * Value);
  for (auto [Coefficient, Value] : llvm::zip(F.Parameters, G.drop_front()))
    Sum.add(Coefficient, Sign * Value);
  Sum.add(F.Constant, Sign * G[0]);
}

LinearExpr RowProgram::valueAt(unsigned Statement, ArrayRef<int64_t> G) const {
  const Form &F = form(Statement);
  LinearExpr Value;
  addValue(Value, 1, F, G, G.take_back(F.Iterators.size()));
  return Value;
}

LinearExpr RowProgram::distanceAt(const DependenceCone &Cone,
                                  ArrayRef<int64_t> G) const {
  LinearExpr Distance;
  addValue(Distance, 1, form(Cone.Sink), G, Cone.sink(G));
  addValue(Distance, -1, form(Cone.Source), G, Cone.source(G));
  return Distance;
}

void RowProgram::requireDistance(const DependenceCone &Cone,
                                 const LinearExpr &Least) {
  for (const IntVector &G : Cone.Points)
    requireNonNegative(distanceAt(Cone, G).add(Least, -G[0]));
}

LinearExpr RowProgram::iteratorNorm() const {
  LinearExpr Sum;
  for (const Form &F : llvm::make_second_range(Forms))
    for (const LinearExpr &Coefficient : F.Iterators)
      Sum.add(Coefficient);
  return Sum.magnitude();
}

LinearExpr RowProgram::reversalNorm() const {
  LinearExpr Sum;
  for (const Form &F : llvm::make_second_range(Forms))
    for (const LinearExpr &Coefficient : F.Iterators)
      Sum.add(Coefficient.magnitude() - Coefficient);
  return Sum;
}

LinearExpr RowProgram::parameterNorm() const {
  LinearExpr Sum;
  for (const Form &F : llvm::make_second_range(Forms))
    for (const LinearExpr &Coefficient : F.Parameters)
      Sum.add(Coefficient);
  return Sum.magnitude();
}

LinearExpr RowProgram::constantNorm() const {
  LinearExpr Sum;
  for (const Form &F : llvm::make_second_range(Forms))
    Sum.add(F.Constant);
  return Sum.magnitude();
}

Row RowProgram::extract(const Solution &S) const {
  Row Result;
  for (const auto &[Which, F] : Forms) {
    AffineForm &Known = Result[Which];
    for (const LinearExpr &Coefficient : F.Iterators)
      Known.Iterators.push_back(S[Coefficient]);
    for (const LinearExpr &Coefficient : F.Parameters)
      Known.Parameters.push_back(S[Coefficient]);
    Known.Constant =
        S[F.Constant] +
        dot(ArrayRef(Known.Parameters).take_back(Sizes.size()), Sizes);
    Known.Parameters.pop_back_n(Sizes.size());
    if (isZero(Known.Parameters))
      Known.Parameters.clear();
  }
  return Result;
}
