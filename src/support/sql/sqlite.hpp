#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/value.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace ibccsweep {

class Statement {
 public:
  /// Parameters count from 1. Numbers are bound as REAL, nothing as NULL.
  void bind(int parameter, const std::optional<Value>& value);
  /// Runs to the first row, and returns its first column; nothing for NULL or no row.
  std::optional<Value> run();

 private:
  friend class Database;
  explicit Statement(sqlite3_stmt* handle);

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// An SQLite database in memory. Files are only ever written whole, from `serialize`, because
/// SQLite's own locking hangs or corrupts on NFS and Lustre.
class Database {
 public:
  Database();

  void execute(const std::string& sql);
  /// Compiles exactly one statement. Throws InputError with SQLite's message.
  Statement prepare(const std::string& sql);
  /// From now on, only plain SELECTs that give the same answer each time compile.
  void allow_only_pure_selects();
  /// The bytes of a database file.
  [[nodiscard]] std::string serialize() const;

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

std::string sqlite_version();

}  // namespace ibccsweep
