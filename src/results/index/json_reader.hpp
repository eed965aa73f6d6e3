#pragma once

#include <stdexcept>

// A member that is missing or of the wrong type is bad input here, not a bug, so it throws.
#define RAPIDJSON_ASSERT(holds) \
  ((holds) ? static_cast<void>(0) : throw std::invalid_argument("unexpected JSON"))
#include <rapidjson/document.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ibccsweep {

/// Numbers stay text until they are asked for, so read them and strings with the functions below.
/// Those throw std::invalid_argument if the node is of another type.
using JsonNode = rapidjson::Value;

bool is_json_string(const JsonNode& node);
std::string_view json_string(const JsonNode& node);
/// Exact, which RapidJSON 1.1's own conversion is not.
double json_number(const JsonNode& node);
/// A whole number from 0 up, with all 64 bits.
std::uint64_t json_count(const JsonNode& node);

/// Null if the object has no such member.
const JsonNode* find_member(const JsonNode& object, std::string_view key);
/// Throws std::invalid_argument if it has none.
const JsonNode& member(const JsonNode& object, std::string_view key);

/// Parses one line of JSON after another into the same memory. It uses RapidJSON, which is several
/// times faster than the library that writes the lines.
class JsonReader {
 public:
  JsonReader();

  /// The result points into `line`, which is overwritten, and is valid until the next call. Throws
  /// std::invalid_argument unless the line is one JSON value.
  const JsonNode& parse(std::string& line);

 private:
  std::vector<char> memory_;
  rapidjson::MemoryPoolAllocator<> pool_;
  rapidjson::Document document_;
  rapidjson::Reader reader_;
};

}  // namespace ibccsweep
