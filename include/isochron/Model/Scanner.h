/// \file
/// Splits text models into tokens, and hands runs of them to isl's parser.
#ifndef ISOCHRON_MODEL_SCANNER_H
#define ISOCHRON_MODEL_SCANNER_H

#include "isochron/Isl/Context.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include <string>
#include <vector>

namespace isochron {

/// Whether isl's parser reserves \p Name, as it does in any case of letters.
bool isKeywordOfIsl(llvm::StringRef Name);

/// Refers to the scanned text and file name, which must outlive it.
struct Token {
  enum TokenKind : uint8_t { Name, Number, Symbol, End };

  TokenKind Kind = End;
  /// Typeset signs are replaced by their ASCII spellings.
  llvm::StringRef Text;
  llvm::StringRef File;
  unsigned Line = 1, Column = 1;
  bool StartsLine = false;

  bool is(llvm::StringRef Spelling) const { return Text == Spelling; }
  /// A name that isl does not reserve.
  bool isVariable() const;
  bool opens() const { return is("(") || is("[") || is("{"); }
  bool closes() const { return is(")") || is("]") || is("}"); }
};

/// A run of what scan() returned. The token at its end() always exists, so an
/// empty run has a place too.
using Tokens = llvm::ArrayRef<Token>;

/// Returns the tokens of \p Text, whose brackets are balanced, and then an End
/// token. Comments start with '#' or "//" and run to the end of the line.
llvm::Expected<std::vector<Token>> scan(llvm::StringRef Text,
                                        llvm::StringRef File);

/// An error that reads "file:line:column: error: cause".
llvm::Error errorAt(const Token &Place, const llvm::Twine &Cause);

/// An error that reads "... expected <What>, found <Found>".
llvm::Error expected(const llvm::Twine &What, const Token &Found);

/// Removes the leading bracket of \p Run and all up to its partner, and returns
/// what lies between the two.
Tokens takeBracketed(Tokens &Run);

/// Cuts \p Run at each \p Separator outside brackets. No run gives no parts.
std::vector<Tokens> splitAt(Tokens Run, llvm::StringRef Separator);

/// Takes ":= [N, M] -> { a; b };", of which only the braces are required, from
/// \p Rest, which includes the End token. Adds N and M to \p Parameters, and
/// returns a and b.
llvm::Expected<std::vector<Tokens>>
takeUnion(Tokens &Rest, std::vector<std::string> &Parameters);

/// The tokens of \p Run with spaces between them.
std::string spell(Tokens Run);

/// Finds what isl would reject without saying where: names outside \p Known,
/// products of variables, fractions and missing operands.
llvm::Error checkAffine(Tokens Run, llvm::ArrayRef<std::string> Known);

/// Parses "[Parameters] -> { Body }"; a set becomes a map from no dimensions.
/// A failure is reported at \p Place.
llvm::Expected<isl::map> parseRelation(isl::ctx Ctx,
                                       llvm::ArrayRef<std::string> Parameters,
                                       const llvm::Twine &Body,
                                       const Token &Place);

} // namespace isochron

#endif
