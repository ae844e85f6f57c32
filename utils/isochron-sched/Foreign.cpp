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

/// A model of \p Instances in which only \p Pairs are ordered.
static Translation writePrecedences(const isl::set &Context,
                                    const isl::union_set &Instances,
                                    const isl::union_map &Pairs) {
  // isl's own order of a union depends on hashes.
  std::set<std::string> Domains, Accesses;
  Instances.foreach_set([&](const isl::set &Domain) {
    Domains.insert("domain " + spell(Domain) + "\n");
    Accesses.insert("write " + spell(Domain.identity()) + "\n");
    return isl::stat::ok();
  });
  Pairs.intersect_domain(Instances).intersect_range(Instances).foreach_map(
      [&](const isl::map &Some) {
        Accesses.insert("read " + spell(Some.reverse()) + "\n");
        return isl::stat::ok();
      });
  return {"context " + spell(Context) + "\n" + join(Domains, "") +
              join(Accesses, ""),
          /*IsSingleAssignment=*/true};
}

namespace {

/// Gathers the statements of a JSCoP file, both as text and as relations.
class JscopReader {
public:
  explicit JscopReader(isl::ctx Ctx)
      : Ctx(Ctx), Instances(isl::union_set::empty(Ctx)),
        Times(isl::union_map::empty(Ctx)), Writes(Times), Touches(Times) {}

  Expected<Translation> read(const Jscop &File) {
    isl::set Context = withoutTypeBounds(parse<isl::set>(File.Context));
    for (const JscopStatement &S : File.Statements)
      add(S);
    if (Unreadable)
      return refuse("isl cannot read '" + *Unreadable + "'");
    if (FollowsText)
      return Translation{"context " + spell(Context) + "\n" + Text +
                         writeOrders(Orders)};
    if (isl_union_set_n_set(Times.range().get()) > 1)
      return refuse("the schedules differ in length");
    isl::union_map Conflicts = Writes.apply_range(Touches.reverse());
    isl::union_map Earlier =
        isl::manage(isl_union_map_lex_lt_union_map(Times.copy(), Times.copy()));
    return writePrecedences(
        Context, Instances,
        Conflicts.unite(Conflicts.reverse()).intersect(Earlier).coalesce());
  }

private:
  template <typename SetOrMap> SetOrMap parse(const std::string &Notation) {
    SetOrMap Value(Ctx, Notation);
    if (Value.is_null() && !Unreadable)
      Unreadable = Notation;
    return Value;
  }

  void add(const JscopStatement &S) {
    auto Domain = parse<isl::set>(S.Domain);
    Text += "domain " + spell(Domain) + "\n";
    Instances = Instances.unite(Domain);
    for (const JscopAccess &A : S.Accesses) {
      auto Cells = parse<isl::map>(A.Relation);
      Text += A.Kind + " " + spell(Cells) + "\n";
      Touches = Touches.unite(Cells);
      if (A.Kind == "write")
        Writes = Writes.unite(Cells);
    }
    auto Schedule = parse<isl::map>(S.Schedule);
    Times = Times.unite(Schedule.intersect_domain(Domain));
    isl::map Loops = Orders.emplace_back(Schedule).Loops;
    isl::map Own = isl::manage(
        isl_map_reset_tuple_id(Domain.identity().release(), isl_dim_out));
    FollowsText = FollowsText &&
                  isl_map_dim(Loops.get(), isl_dim_out) ==
                      isl_map_dim(Own.get(), isl_dim_out) &&
                  Loops.intersect_domain(Domain).is_equal(Own).is_true();
  }

  isl::ctx Ctx;
  std::string Text;
  std::vector<TextualOrder> Orders;
  /// Whether the schedules are the source's loops, as an `order` must be.
  bool FollowsText = true;
  isl::union_set Instances;
  isl::union_map Times, Writes, Touches;
  std::optional<std::string> Unreadable;
};

} // namespace

bool isochron::looksLikeJscop(StringRef Text) {
  return Regex("^[^#/]*\"(statements|context)\"[ \t]*:", Regex::Newline)
      .match(Text);
}

Expected<Translation> isochron::translateJscop(StringRef Text) {
  Expected<Jscop> File = json::parse<Jscop>(Text, "scop");
  if (!File)
    return File.takeError();
  IslContext Ctx = makeIslContext();
  Budget Work(Ctx.get(), ReadOperations);
  Expected<Translation> Model = JscopReader(Ctx.get()).read(*File);
  if (Model && Work.failed())
    return Work.check("reading it");
  return Model;
}

bool isochron::looksLikeConstraints(StringRef Text) {
  return Regex("^[^#]*domain[ \t]*:[ \t]*\"", Regex::Newline).match(Text);
}

Expected<Translation> isochron::translateConstraints(StringRef Text) {
  IslContext Ctx = makeIslContext();
  Budget Work(Ctx.get(), ReadOperations);
  isl::schedule_constraints Constraints(isl::ctx(Ctx.get()), Text.str());
  if (Constraints.is_null())
    return refuse("isl cannot read the schedule constraints");
  // Keeping conditional constraints whatever their conditions is always legal.
  isl::union_map Tagged = Constraints.conditional_validity();
  Translation Model = writePrecedences(
      Constraints.context(), Constraints.domain(),
      Constraints.validity()
          .unite(Tagged.domain_factor_domain().range_factor_domain())
          .unite(Tagged));
  if (Error E = Work.check("reading it"))
    return E;
  return Model;
}
