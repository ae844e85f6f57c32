#include "Transpose.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

static unsigned lengthOf(const Value *Vector) {
  return cast<FixedVectorType>(Vector->getType())->getNumElements();
}

SmallVector<Value *, 8> isochron::toColumns(IRBuilderBase &B,
                                            ArrayRef<Value *> Lines) {
  unsigned Length = Lines.size(), Count = lengthOf(Lines.front());
  SmallVector<Value *, 8> Vectors;
  for (unsigned Each = Length / Count; !Lines.empty();
       Lines = Lines.drop_front(Each))
    Vectors.push_back(Each == 1
                          ? Lines.front()
                          : concatenateVectors(B, Lines.take_front(Each)));
  // Each pass puts the even elements of the whole sequence before the odd ones.
  for (unsigned Pass = 1; Pass < Count; Pass *= 2) {
    SmallVector<Value *, 8> Next;
    for (unsigned Parity : {0, 1})
      for (unsigned Pair = 0; Pair < Count; Pair += 2)
        Next.push_back(
            B.CreateShuffleVector(Vectors[Pair], Vectors[Pair + 1],
                                  createStrideMask(Parity, 2, Length)));
    Vectors = Next;
  }
  return Vectors;
}

SmallVector<Value *, 16> isochron::toLines(IRBuilderBase &B,
                                           ArrayRef<Value *> Columns) {
  unsigned Count = Columns.size(), Length = lengthOf(Columns.front());
  SmallVector<int, 16> Zip = createInterleaveMask(Length, 2);
  SmallVector<Value *, 8> Vectors(Columns);
  for (unsigned Pass = 1; Pass < Count; Pass *= 2) {
    SmallVector<Value *, 8> Next;
    for (unsigned First = 0; First < Count / 2; ++First)
      for (unsigned Half : {0, 1})
        Next.push_back(B.CreateShuffleVector(
            Vectors[First], Vectors[First + Count / 2],
            ArrayRef(Zip).slice(size_t(Half) * Length, Length)));
    Vectors = Next;
  }
  SmallVector<Value *, 16> Lines;
  for (Value *Vector : Vectors)
    for (unsigned Start = 0; Start < Length; Start += Count)
      Lines.push_back(
          B.CreateShuffleVector(Vector, createSequentialMask(Start, Count, 0)));
  return Lines;
}
