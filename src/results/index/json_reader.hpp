#pragma once

#include <stdexcept>

// A member that is missing or of the wrong type is bad input here, not a bug, so it throws.
#define RAPIDJSON_ASSERT(holds) \
  ((holds) ? static_cast<void>(0) : throw std::invalid_argument("unexpected JSON"))
#include <rapidjson/document.h>

#include <string>
#include <vector>

namespace ibccsweep {

using JsonNode = rapidjson::Value;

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
