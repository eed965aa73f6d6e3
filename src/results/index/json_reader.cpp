#include "results/index/json_reader.hpp"

#include <rapidjson/memorystream.h>

#include <charconv>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

namespace ibccsweep {
namespace {

constexpr std::size_t kUsualRecordMemory = 1 << 16;

/// Passes the parser's events on to a document. It converts numbers itself, because RapidJSON 1.1
/// can be off in the last digit, and limits the depth, because the parser is recursive.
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
  bool RawNumber(const char* text, unsigned size, bool /*copy*/) {
    // Counters need all 64 bits. Whole numbers written as `8.0` are also quicker this way.
    std::string_view digits(text, size);
    if (digits.ends_with(".0")) digits.remove_suffix(2);
    if (std::uint64_t whole = 0; converts(digits, whole)) return document_.Uint64(whole);
    double number = 0;
    return converts(digits, number) && document_.Double(number);
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  template <typename Number>
  static bool converts(std::string_view text, Number& number) {
    const char* last = std::to_address(text.end());
    const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
    return error == std::errc() && end == last;
  }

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

}  // namespace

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
