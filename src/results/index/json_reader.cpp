#include "results/index/json_reader.hpp"

// Not RapidJSON's document.h, which in version 1.1.0 does not compile with Clang 19 or GCC 14.
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>
#include <optional>
#include <stdexcept>

namespace ibccsweep {
namespace {

using JsonKind = JsonNode::Kind;

/// Turns the parser's events into nodes. It limits the depth, since the parser is recursive.
class NodeBuilder : public rapidjson::BaseReaderHandler<> {
 public:
  explicit NodeBuilder(std::vector<JsonNode>& nodes) : nodes_(nodes) {}

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON's names
  bool Null() { return add(JsonKind::null); }
  bool Bool(bool value) { return add(value ? JsonKind::yes : JsonKind::no); }
  bool RawNumber(const char* text, unsigned size, bool /*copy*/) {
    return add(JsonKind::number, {text, size});
  }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    return add(JsonKind::string, {text, size});
  }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    name_ = {text, size};
    return true;
  }
  bool StartObject() { return open(JsonKind::object); }
  bool StartArray() { return open(JsonKind::array); }
  bool EndObject(unsigned size) { return close(size); }
  bool EndArray(unsigned size) { return close(size); }
  // NOLINTEND(readability-identifier-naming)

 private:
  bool add(JsonKind kind, std::string_view content = {}) {
    JsonNode& node = nodes_.emplace_back();
    node.name = name_;
    node.content = content;
    node.kind = kind;
    return true;
  }

  bool open(JsonKind kind) {
    if (depth_ == open_.size()) return false;
    open_[depth_++] = nodes_.size();
    return add(kind);
  }

  bool close(unsigned size) {
    const std::size_t place = open_[--depth_];
    nodes_[place].extent = static_cast<std::uint32_t>(nodes_.size() - place);
    nodes_[place].size = size;
    return true;
  }

  std::vector<JsonNode>& nodes_;
  std::string_view name_;
  std::array<std::size_t, 16> open_{};  ///< the places of the arrays and objects that we are in
  std::size_t depth_ = 0;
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

void expect_json(bool holds) {
  if (!holds) throw std::invalid_argument("unexpected JSON");
}

/// Nothing unless the number fits that type. RapidJSON's own conversion is not always exact.
template <typename Number>
std::optional<Number> converted(const JsonNode& node) {
  expect_json(node.kind == JsonKind::number);
  Number number{};
  const char* last = std::to_address(node.content.end());
  const auto [end, error] = std::from_chars(std::to_address(node.content.begin()), last, number);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

JsonNode::Children children_of(const JsonNode& node, JsonKind kind) {
  expect_json(node.kind == kind);
  return {{&node + 1}, {&node + node.extent}, node.size};
}

}  // namespace

bool JsonNode::flag() const {
  expect_json(kind == Kind::yes || kind == Kind::no);
  return kind == Kind::yes;
}

double JsonNode::number() const {
  const auto value = converted<double>(*this);
  expect_json(value.has_value());
  return *value;
}

std::uint64_t JsonNode::count() const {
  if (const auto whole = converted<std::uint64_t>(*this)) return *whole;
  const double value = number();  // such as 8.0
  expect_json(value >= 0 && value <= 0x1p53 && value == std::floor(value));
  return static_cast<std::uint64_t>(value);
}

std::string_view JsonNode::view() const {
  expect_json(kind == Kind::string);
  return content;
}

JsonNode::Children JsonNode::items() const { return children_of(*this, Kind::array); }

const JsonNode& JsonNode::item(std::size_t place) const {
  expect_json(place < size);
  auto found = items().begin();
  for (; place > 0; --place) ++found;
  return *found;
}

JsonNode::Children JsonNode::members() const { return children_of(*this, Kind::object); }

const JsonNode* JsonNode::find(std::string_view key) const {
  for (const JsonNode& member : members()) {
    // The first letter tells most names of one length apart, and saves a call.
    if (member.name.size() == key.size() && (key.empty() || member.name[0] == key[0]) &&
        member.name == key) {
      return &member;
    }
  }
  return nullptr;
}

const JsonNode& JsonNode::at(std::string_view key) const {
  const JsonNode* found = find(key);
  expect_json(found != nullptr);
  return *found;
}

const JsonNode& JsonReader::parse(std::string& line) {
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";  // which some editors add
  expect_json(is_utf8(line));
  const std::size_t start = line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  rapidjson::InsituStringStream stream(line.data() + start);
  nodes_.clear();
  NodeBuilder builder(nodes_);
  expect_json(!rapidjson::Reader().Parse<kFlags>(stream, builder).IsError());
  expect_json(start + stream.Tell() == line.size());  // the parser takes a zero byte for the end
  return nodes_.front();
}

}  // namespace ibccsweep
