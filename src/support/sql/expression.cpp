#include "support/sql/expression.hpp"

#include <cmath>
#include <map>

#include "support/error.hpp"
#include "support/sql/sqlite.hpp"

namespace ibccsweep {

struct Expression::Compiled {
  std::string source;
  Strings names;
  Database database;
  /// One statement per mix of types, keyed by a letter for each name: `n`umber or `t`ext.
  std::map<std::string, Statement> statements;

  /// The casts give each column an affinity, so `var_mpi = '4.1'` and `var_mpi = 4.1` agree.
  Statement& statement(const std::string& types) {
    if (const auto found = statements.find(types); found != statements.end()) return found->second;
    std::string columns = "NULL";
    for (std::size_t i = 0; i < names.size(); ++i) {
      columns += fmt::format(", CAST(?{} AS {}) AS \"{}\"", i + 1,
                             types[i] == 't' ? "TEXT" : "REAL", names[i]);
    }
    const auto sql = fmt::format("SELECT (\n{}\n) FROM (SELECT {})", source, columns);
    return statements.emplace(types, database.prepare(sql)).first->second;
  }

  /// SQLite reports one missing name at a time, so this compiles again until none is missing.
  void find_names(const Scope& scope) {
    constexpr std::string_view kMissing = "no such column: ";
    for (;;) {
      try {
        statement(std::string(names.size(), 'n'));
        return;
      } catch (const InputError& error) {
        const std::string_view message = error.what();
        if (!message.starts_with(kMissing)) throw InputError("bad expression: {}", message);
        // Newer versions quote the name and append advice.
        const std::string_view rest = message.substr(kMissing.size());
        add_name(lower(rest.starts_with('"') ? split(rest, '"')[1] : rest), scope);
      }
    }
  }

  void add_name(const std::string& name, const Scope& scope) {
    const bool known =
        contains(scope.names, name) || (scope.also_accepts && scope.also_accepts(name));
    if (!known || contains(names, name)) {
      const std::string hint = did_you_mean(name, scope.names);
      throw InputError("unknown name \"{}\" in the expression{}", name,
                       hint.empty() ? "; text needs single quotes, as in cct = 'linear'" : hint);
    }
    names.push_back(name);
  }
};

Expression::Expression(std::string source, const Scope& scope)
    : compiled_(std::make_shared<Compiled>()) {
  compiled_->source = std::move(source);
  compiled_->database.allow_only_pure_selects();
  compiled_->find_names(scope);
  // Text such as `a) , (b` compiles inside our parentheses, so it is also compiled without them.
  Compiled bare{.source = "CASE 1 WHEN 1 THEN " + compiled_->source + "\nEND"};
  bare.find_names({compiled_->names});
}

const std::string& Expression::source() const { return compiled_->source; }

const Strings& Expression::names() const { return compiled_->names; }

std::optional<Value> Expression::evaluate(const Lookup& lookup) const {
  std::vector<std::optional<Value>> values;
  std::string types;
  for (const std::string& name : compiled_->names) {
    const auto& value = values.emplace_back(lookup(name));
    types += value && !value->number ? 't' : 'n';
  }
  Statement& statement = compiled_->statement(types);
  for (int i = 0; const auto& value : values) statement.bind(++i, value);
  try {
    auto result = statement.run();
    if (result && result->number && !std::isfinite(*result->number)) return std::nullopt;
    return result;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool Expression::holds(const Lookup& lookup) const {
  const auto result = evaluate(lookup);
  return result && result->number.value_or(0) != 0;
}

}  // namespace ibccsweep
