#include "isochron/Model/Forms.h"
#include "isochron/Model/Cells.h"

using namespace isochron;

std::optional<AffineForm> isochron::asAffineForm(const isl::pw_aff &F,
                                                 long Limit) {
  if (isl_pw_aff_n_piece(F.get()) != 1)
    return std::nullopt;
  isl::aff Only = findMainPiece(F).second;
  bool Fits = isl_aff_involves_locals(Only.get()) == isl_bool_false;
  auto Narrow = [&](isl_val *Raw) -> int64_t {
    isl::val V = isl::manage(Raw);
    Fits = Fits && V.is_int().is_true() && V.abs().lt(Limit).is_true();
    return Fits ? V.get_num_si() : 0;
  };
  AffineForm Form;
  Form.Constant = Narrow(isl_aff_get_constant_val(Only.get()));
  for (auto [Type, List] : {std::pair(isl_dim_in, &Form.Iterators),
                            std::pair(isl_dim_param, &Form.Parameters)})
    for (int I = 0; I < isl_aff_dim(Only.get(), Type); ++I)
      List->push_back(Narrow(isl_aff_get_coefficient_val(Only.get(), Type, I)));
  return Fits ? std::optional(Form) : std::nullopt;
}
