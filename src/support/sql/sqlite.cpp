#include "support/sql/sqlite.hpp"

#include <sqlite3.h>

#include <array>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ibccsweep {
namespace {

int authorize_pure(void* /*context*/, int action, const char* /*table*/, const char* function,
                   const char* /*database*/, const char* /*trigger*/) {
  constexpr std::array<std::string_view, 3> kImpure{"random", "randomblob", "load_extension"};
  const bool allowed = action == SQLITE_SELECT || action == SQLITE_READ ||
                       (action == SQLITE_FUNCTION && !contains(kImpure, function));
  return allowed ? SQLITE_OK : SQLITE_DENY;
}

sqlite3* open_in_memory() {
  sqlite3* handle = nullptr;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
  if (sqlite3_open_v2(":memory:", &handle, flags, nullptr) != SQLITE_OK) throw std::bad_alloc();
  return handle;
}

}  // namespace

Statement::Statement(sqlite3_stmt* handle) : handle_(handle, sqlite3_finalize) {}

void Statement::bind(int parameter, const std::optional<Value>& value) {
  if (!value) {
    sqlite3_bind_null(handle_.get(), parameter);
  } else if (value->number) {
    sqlite3_bind_double(handle_.get(), parameter, *value->number);
  } else {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast
    sqlite3_bind_text(handle_.get(), parameter, value->text.c_str(), -1, SQLITE_TRANSIENT);
  }
}

std::optional<Value> Statement::run() {
  sqlite3_stmt* handle = handle_.get();
  std::optional<Value> result;
  if (sqlite3_step(handle) == SQLITE_ROW) {
    const int type = sqlite3_column_type(handle, 0);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
      result = Value::of(sqlite3_column_double(handle, 0));
    } else if (type != SQLITE_NULL) {
      const auto* text = static_cast<const char*>(sqlite3_column_blob(handle, 0));
      result = Value::word(std::string(std::string_view(text, sqlite3_column_bytes(handle, 0))));
    }
  }
  if (sqlite3_reset(handle) != SQLITE_OK) throw Error(sqlite3_errmsg(sqlite3_db_handle(handle)));
  return result;
}

Database::Database() : handle_(open_in_memory(), sqlite3_close_v2) {
  // By default SQLite takes the misspelt name in `"treshold" > 3` for a string, and says true.
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
}

void Database::execute(const std::string& sql) {
  if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw Error("SQLite: {}", sqlite3_errmsg(handle_.get()));
  }
}

Statement Database::prepare(const std::string& sql) {
  sqlite3_stmt* handle = nullptr;
  const char* rest = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &handle, &rest) != SQLITE_OK) {
    throw InputError(sqlite3_errmsg(handle_.get()));
  }
  Statement statement(handle);
  if (!trim(rest).empty()) throw InputError("only one SQL statement is allowed");
  return statement;
}

void Database::allow_only_pure_selects() {
  sqlite3_set_authorizer(handle_.get(), authorize_pure, nullptr);
}

std::string Database::serialize() const {
  sqlite3_int64 size = 0;
  const std::unique_ptr<void, void (*)(void*)> bytes(
      sqlite3_serialize(handle_.get(), "main", &size, 0), sqlite3_free);
  if (!bytes) throw std::bad_alloc();
  return {static_cast<const char*>(bytes.get()), static_cast<std::size_t>(size)};
}

std::string sqlite_version() { return sqlite3_libversion(); }

}  // namespace ibccsweep
