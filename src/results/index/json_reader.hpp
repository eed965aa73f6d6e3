#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ibccsweep {

/// A value in a parsed line of JSON. Asking it for what it is not throws std::invalid_argument.
///
/// The nodes of a line lie in one array, each followed by all that it holds, so a node is only ever
/// used by reference.
struct JsonNode {
  enum class Kind : std::uint8_t { null, no, yes, number, string, array, object };

  /// What an array or object holds.
  struct Children {
    struct Iterator {
      const JsonNode* node = nullptr;

      const JsonNode& operator*() const { return *node; }
      void operator++() { node += node->extent; }
      bool operator==(const Iterator&) const = default;
    };

    [[nodiscard]] Iterator begin() const { return first; }
    [[nodiscard]] Iterator end() const { return last; }

    Iterator first;
    Iterator last;
    std::size_t size = 0;
  };

  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  /// A whole number from 0 up, with all 64 bits.
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] std::string_view view() const;
  [[nodiscard]] std::string text() const { return std::string(view()); }

  [[nodiscard]] Children items() const;
  [[nodiscard]] const JsonNode& item(std::size_t place) const;

  [[nodiscard]] Children members() const;
  /// Null if the object has no such member.
  [[nodiscard]] const JsonNode* find(std::string_view key) const;
  [[nodiscard]] const JsonNode& at(std::string_view key) const;

  std::string_view name;     ///< of a member of an object
  std::string_view content;  ///< of a string; or of a number, which is converted only if it is used
  std::uint32_t extent = 1;  ///< this node and all below it
  std::uint32_t size = 0;    ///< the nodes directly below it
  Kind kind = Kind::null;
};

/// Parses one line of JSON after another into the same memory. It uses RapidJSON, which is several
/// times faster than the library that writes the lines.
class JsonReader {
 public:
  /// The result points into `line`, which is overwritten, and is valid until the next call. Throws
  /// std::invalid_argument unless the line is one JSON value.
  const JsonNode& parse(std::string& line);

 private:
  std::vector<JsonNode> nodes_;
};

}  // namespace ibccsweep
