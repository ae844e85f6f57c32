#include "isochron/Check/Violation.h"
#include "isochron/Model/Printer.h"
#include "llvm/ADT/STLExtras.h"

using namespace isochron;
using namespace llvm;

char Violation::ID;

/// Returns the parameters, source and sink of one pair, in a row.
static SmallVector<int64_t> pickPair(const isl::map &Pairs) {
  constexpr int Small = 16;
  isl_set *Flat = isl_set_flatten(isl_map_wrap(Pairs.copy()));
  isl::set All =
      isl::manage(isl_set_move_dims(Flat, isl_dim_set, 0, isl_dim_param, 0,
                                    isl_set_dim(Flat, isl_dim_param)));
  int Count = All.tuple_dim().release();
  isl::set Near = All;
  for (int Dim = 0; Dim < Count; ++Dim)
    Near = isl::manage(isl_set_upper_bound_si(
        Near.lower_bound_si(isl::dim::set, Dim, 0).release(), isl_dim_set, Dim,
        Small));
  isl::point Point =
      (Near.is_empty().is_false() ? Near.lexmin() : All).sample_point();
  SmallVector<int64_t> Values;
  if (!Point.is_null())
    for (int Dim = 0; Dim < Count; ++Dim)
      Values.push_back(
          Point.get_coordinate_val(isl::dim::set, Dim).get_num_si());
  return Values;
}

Error Violation::unlessEmpty(const Model &M, unsigned Source, unsigned Sink,
                             const isl::map &Pairs, const Twine &Rule) {
  // A failure of isl is left for the caller's budget to report.
  if (!Pairs.is_empty().is_false())
    return Error::success();
  isl::map Possible = Pairs.intersect_params(M.Context);
  if (!Possible.is_empty().is_false())
    return Error::success();

  const Statement &From = M.Statements[Source], &To = M.Statements[Sink];
  SmallVector<int64_t> Picked = pickPair(Possible);
  ArrayRef<int64_t> Values = Picked;
  if (Values.size() != M.numParameters() + From.depth() + To.depth())
    return createStringError(From.Name + " -> " + To.Name + " " + Rule);
  auto Found = std::make_unique<Violation>();
  Found->Parameters.assign(Values.take_front(M.numParameters()));
  Found->Source = {Source, SmallVector<int64_t, 4>(
                               Values.slice(M.numParameters(), From.depth()))};
  Found->Sink = {Sink, SmallVector<int64_t, 4>(Values.take_back(To.depth()))};

  raw_string_ostream OS(Found->Message);
  interleaveComma(Found->Source.Iterators, OS << From.Name << '[');
  interleaveComma(Found->Sink.Iterators, OS << "] -> " << To.Name << '[');
  OS << "] " << Rule;
  for (auto [Position, Name] : enumerate(parameterNames(M)))
    OS << (Position == 0 ? " when " : ", ") << Name << " = "
       << Values[Position];
  return Error(std::move(Found));
}
