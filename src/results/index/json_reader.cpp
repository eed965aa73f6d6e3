#include "results/index/json_reader.hpp"

#include <rapidjson/memorystream.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <optional>

namespace ibccsweep {
namespace {

constexpr std::size_t kUsualRecordMemory = 1 << 16;

/// Passes the parser's events on to a document, and limits the depth, since the parser is
/// recursive.
class DocumentBuilder : public rapidjson::BaseReaderHandler<> {
 public:
  explicit DocumentBuilder(rapidjson::Document& document) : document_(document) {}

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON's names
  bool Null() { return document_.Null(); }
  bool Bool(bool value) { return document_.Bool(value); }
  bool String(const char* text, unsigned size, bool copy) {
    return document_.String(text, size, copy);
  }
  bool Key(const char* text, unsigned size, bool copy) { return document_.Key(text, size, copy); }
  bool StartObject() { return descend() && document_.StartObject(); }
  bool StartArray() { return descend() && document_.StartArray(); }
  bool EndObject(unsigned count) {
    --depth_;
    return document_.EndObject(count);
  }
  bool EndArray(unsigned count) {
    --depth_;
    return document_.EndArray(count);
  }
  bool RawNumber(const char* text, unsigned size, bool copy) {
    return document_.String(text, size, copy);
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  bool descend() {
    constexpr int kDeepest = 64;
    return ++depth_ <= kDeepest;
  }

  rapidjson::Document& document_;
  int depth_ = 0;
};

bool is_utf8(const std::string& text) {
  // Nearly all lines are ASCII, which is far quicker to tell.
  std::uint64_t bits = 0;
  std::size_t place = 0;
  for (std::uint64_t word = 0; place + sizeof word <= text.size(); place += sizeof word) {
    std::memcpy(&word, &text[place], sizeof word);
    bits |= word;
  }
  for (; place < text.size(); ++place) bits |= static_cast<unsigned char>(text[place]);
  if ((bits & 0x8080'8080'8080'8080) == 0) return true;

  rapidjson::MemoryStream stream(text.data(), text.size());
  for (unsigned character = 0; stream.Tell() < text.size();) {
    if (!rapidjson::UTF8<>::Decode(stream, &character)) return false;
  }
  return true;
}

/// Nothing unless the node is a number that fits that type.
template <typename Number>
std::optional<Number> converted(const JsonNode& node) {
  if (is_json_string(node)) return std::nullopt;
  Number number{};
  const char* last = node.GetString() + node.GetStringLength();
  const auto [end, error] = std::from_chars(node.GetString(), last, number);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

}  // namespace

bool is_json_string(const JsonNode& node) {
  // Both point into the line, where the parser puts a zero byte after a string but not a number.
  return node.IsString() && node.GetString()[node.GetStringLength()] == '\0';
}

std::string_view json_string(const JsonNode& node) {
  if (!is_json_string(node)) throw std::invalid_argument("not a string");
  return {node.GetString(), node.GetStringLength()};
}

double json_number(const JsonNode& node) {
  if (const auto number = converted<double>(node)) return *number;
  throw std::invalid_argument("not a number");
}

std::uint64_t json_count(const JsonNode& node) {
  if (const auto count = converted<std::uint64_t>(node)) return *count;
  const double number = json_number(node);  // such as 8.0
  if (number < 0 || number > 0x1p53 || number != std::floor(number)) {
    throw std::invalid_argument("not a count");
  }
  return static_cast<std::uint64_t>(number);
}

const JsonNode* find_member(const JsonNode& object, std::string_view key) {
  for (const auto& each : object.GetObject()) {
    const std::string_view name(each.name.GetString(), each.name.GetStringLength());
    // The first letter tells most names of one length apart, and saves a call.
    if (name.size() == key.size() && (key.empty() || name[0] == key[0]) && name == key) {
      return &each.value;
    }
  }
  return nullptr;
}

const JsonNode& member(const JsonNode& object, std::string_view key) {
  const JsonNode* found = find_member(object, key);
  if (found == nullptr) throw std::invalid_argument("a member is missing");
  return *found;
}

JsonReader::JsonReader()
    : memory_(kUsualRecordMemory), pool_(memory_.data(), memory_.size()), document_(&pool_) {}

const JsonNode& JsonReader::parse(std::string& line) {
  if (!is_utf8(line)) throw std::invalid_argument("not UTF-8");
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";  // which some editors add
  const std::size_t start = line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  document_.SetNull();
  pool_.Clear();
  bool is_whole = false;
  auto generate = [&](rapidjson::Document& document) {
    rapidjson::InsituStringStream stream(line.data() + start);
    DocumentBuilder builder(document);
    // The parser takes a zero byte for the end.
    is_whole =
        !reader_.Parse<kFlags>(stream, builder).IsError() && start + stream.Tell() == line.size();
    return is_whole;
  };
  document_.Populate(generate);
  if (!is_whole) throw std::invalid_argument("not JSON");
  return document_;
}

}  // namespace ibccsweep
