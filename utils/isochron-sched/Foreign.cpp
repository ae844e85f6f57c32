#include "Foreign.h"
#include "isochron/Isl/Context.h"
#include "isochron/Model/Printer.h"
#include "isochron/Support/Refusal.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"
#include "isl/schedule.h"
#include <set>

using namespace isochron;
using namespace llvm;

namespace {

constexpr unsigned long ReadOperations = 10'000'000;

struct JscopAccess {
  std::string Kind, Relation;
};

struct JscopStatement {
  std::string Domain, Schedule;
  std::vector<JscopAccess> Accesses;
};

struct Jscop {
  std::string Context;
  std::vector<JscopStatement> Statements;
};

bool fromJSON(const json::Value &V, JscopAccess &A, json::Path Path) {
  json::ObjectMapper Fields(V, Path);
  if (!Fields || !Fields.map("kind", A.Kind) ||
      !Fields.map("relation", A.Relation))
    return false;
  if (A.Kind == "read" || A.Kind == "write")
    return true;
  Path.field("kind").report("expected read or write");
  return false;
}

bool fromJSON(const json::Value &V, JscopStatement &S, json::Path Path) {
  json::ObjectMapper Fields(V, Path);
  return Fields && Fields.map("domain", S.Domain) &&
         Fields.map("schedule", S.Schedule) &&
         Fields.map("accesses", S.Accesses);
}

bool fromJSON(const json::Value &V, Jscop &File, json::Path Path) {
  json::ObjectMapper Fields(V, Path);
  return Fields && Fields.map("context", File.Context) &&
         Fields.map("statements", File.Statements);
}

/// A schedule taken apart into its loops and the constants before, between and
/// after them.
struct TextualOrder {
  isl::map Loops;
  std::vector<std::vector<long>> Constants = {{}};

  explicit TextualOrder(const isl::map &Schedule) : Loops(Schedule) {
    for (int Dim = 0; Dim < isl_map_dim(Schedule.get(), isl_dim_out); ++Dim) {
      isl::val Fixed = isl::manage(
          isl_map_plain_get_val_if_fixed(Schedule.get(), isl_dim_out, Dim));
      if (!Fixed.is_int().is_true()) {
        Constants.emplace_back();
        continue;
      }
      Constants.back().push_back(Fixed.get_num_si());
      Loops = Loops.project_out(isl::dim::out, Constants.size() - 1, 1);
    }
  }
};

} // namespace

static StringRef withoutByteOrderMark(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  return Text;
}

/// isl tells equal names apart by primes, which our reader does not take.
template <typename SetOrMap> static std::string spell(const SetOrMap &Value) {
  return join(split(toString(Value), '\''), "_prime");
}

/// Drops the bounds that say only that a parameter has 64 bits.
static isl::set withoutTypeBounds(const isl::set &Context) {
  if (Context.is_null())
    return Context;
  isl::set Types = isl::set::universe(Context.get_space());
  isl::val Limit = isl::val(Context.ctx(), 63).pow2();
  for (int Which = 0; Which < isl_set_dim(Context.get(), isl_dim_param);
       ++Which)
    Types = Types.lower_bound_val(isl::dim::param, Which, Limit.neg())
                .upper_bound_val(isl::dim::param, Which, Limit.sub(1));
  return Context.gist(Types);
}

/// Replaces each run of constants by its rank among all such runs.
static std::string writeOrders(ArrayRef<TextualOrder> Orders) {
  std::set<std::vector<long>> Runs;
  for (const TextualOrder &Order : Orders)
    Runs.insert(Order.Constants.begin(), Order.Constants.end());
  std::string Text;
  for (const TextualOrder &Order : Orders) {
    isl::map Places = Order.Loops;
    for (auto [Depth, Run] : enumerate(Order.Constants))
      Places = isl::manage(isl_map_insert_dims(Places.release(), isl_dim_out,
                                               2 * Depth, 1))
                   .fix_si(isl::dim::out, 2 * Depth,
                           int(std::distance(Runs.begin(), Runs.find(Run))));
    Text += "order " + spell(Places) + "\n";
  }
  return Text;
}

bool isochron::looksLikeJscop(StringRef Text) {
  Text = withoutByteOrderMark(Text).ltrim();
  return Text.consume_front("{") && Text.ltrim().starts_with("\"");
}

Expected<std::string> isochron::translateJscop(StringRef Text) {
  Expected<Jscop> File = json::parse<Jscop>(withoutByteOrderMark(Text), "scop");
  if (!File)
    return File.takeError();
  IslContext Ctx = makeIslContext();
  Budget Work(Ctx.get(), ReadOperations);
  std::string Model;
  std::optional<std::string> Unreadable;
  auto Read = [&](auto Empty, const std::string &Notation) {
    decltype(Empty) Value(isl::ctx(Ctx.get()), Notation);
    if (Value.is_null() && !Unreadable)
      Unreadable = Notation;
    return Value;
  };
  Model += "context " +
           spell(withoutTypeBounds(Read(isl::set(), File->Context))) + "\n";
  std::vector<TextualOrder> Orders;
  for (const JscopStatement &S : File->Statements) {
    Model += "domain " + spell(Read(isl::set(), S.Domain)) + "\n";
    for (const JscopAccess &A : S.Accesses)
      Model += A.Kind + " " + spell(Read(isl::map(), A.Relation)) + "\n";
    Orders.emplace_back(Read(isl::map(), S.Schedule));
  }
  if (Unreadable)
    return refuse("isl cannot read '" + *Unreadable + "'");
  Model += writeOrders(Orders);
  if (Error E = Work.check("reading it"))
    return E;
  return Model;
}

bool isochron::looksLikeConstraints(StringRef Text) {
  return Regex("^[^#]*domain[ \t]*:[ \t]*\"", Regex::Newline).match(Text);
}

Expected<std::string> isochron::translateConstraints(StringRef Text) {
  IslContext Ctx = makeIslContext();
  Budget Work(Ctx.get(), ReadOperations);
  isl::schedule_constraints Constraints(isl::ctx(Ctx.get()),
                                        withoutByteOrderMark(Text).str());
  if (Constraints.is_null())
    return refuse("isl cannot read the schedule constraints");
  std::string Model = "context " + spell(Constraints.context()) + "\n";
  // isl's own order of a union depends on hashes.
  std::set<std::string> Domains, Accesses;
  Constraints.domain().foreach_set([&](const isl::set &Domain) {
    Domains.insert("domain " + spell(Domain) + "\n");
    Accesses.insert("write " + spell(Domain.identity()) + "\n");
    return isl::stat::ok();
  });
  // Keeping conditional constraints whatever their conditions is always legal.
  isl::union_map Tagged = Constraints.conditional_validity();
  Constraints.validity()
      .unite(Tagged.domain_factor_domain().range_factor_domain())
      .unite(Tagged)
      .intersect_domain(Constraints.domain())
      .intersect_range(Constraints.domain())
      .foreach_map([&](const isl::map &Pairs) {
        Accesses.insert("read " + spell(Pairs.reverse()) + "\n");
        return isl::stat::ok();
      });
  for (const std::string &Line : concat<const std::string>(Domains, Accesses))
    Model += Line;
  if (Error E = Work.check("reading it"))
    return E;
  return Model;
}
