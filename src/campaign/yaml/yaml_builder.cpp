#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>

#include "campaign/yaml/yaml.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {

namespace {

/// YAML forbids tabs as indentation. Where no line is indented with spaces, they have only one
/// reading: each is a level, as wide as the "- " that starts an item.
bool indents_with_tabs(const SourceFile& source) {
  return std::ranges::none_of(source.lines(), [](std::string_view line) {
    return line.starts_with(' ') && !trim(line).empty() && !trim(line).starts_with('#');
  });
}

int leading_tabs(std::string_view line) {
  return static_cast<int>(std::min(line.find_first_not_of('\t'), line.size()));
}

/// What is behind a syntax error, where that is not plain to see.
std::string unseen_cause(const Location& where) {
  const auto& lines = where.file->lines();
  for (int number = where.line; number > 0; --number) {
    const std::string_view code = split(lines[number - 1], '#').front();
    if (code.find("\u00a0") != std::string_view::npos) {
      return fmt::format("; line {} has a no-break space, as from a web page", number);
    }
  }
  static const Pattern hostlist(R"([\[{].*[ \[]([\w.-]+\[[\d,-]+\]))");
  if (const auto found = where.line > 0 ? hostlist.search(lines[where.line - 1]) : std::nullopt) {
    return fmt::format("; within brackets or braces, {} needs quotes", found->at(1));
  }
  const bool mixed =
      where.line > 0 && lines[where.line - 1].starts_with('\t') && !indents_with_tabs(*where.file);
  return mixed ? "; this line is indented with a tab, and others with spaces" : "";
}

}  // namespace

/// Builds a Yaml from yaml-cpp's events. Its own Node would drop duplicate keys in silence, and
/// know no limits.
class YamlBuilder : public YAML::EventHandler {
 public:
  explicit YamlBuilder(Source source)
      : source_(std::move(source)), tabbed_(indents_with_tabs(*source_)) {
    root_.where_ = {source_, 1};
  }

  /// What yaml-cpp is to read.
  [[nodiscard]] std::string text() const {
    static const Pattern tabbed_item(R"((?m)^([ \t]*-)\t(\w+:))");  // which YAML forbids too
    std::string text;
    for (const std::string_view line : source_->lines()) {
      const std::size_t tabs = tabbed_ ? leading_tabs(line) : 0;
      text.append(2 * tabs, ' ').append(line.substr(tabs)).append("\n");
    }
    return tabbed_item.replace(std::move(text), R"(\1 \2)");
  }

  Yaml take() { return std::move(root_); }

  [[nodiscard]] Location place(const YAML::Mark& mark) const {
    const int lines = static_cast<int>(source_->lines().size());
    if (mark.line < 0 || mark.line >= lines) return {source_, lines};
    const int widened = tabbed_ ? leading_tabs(source_->lines()[mark.line]) : 0;
    return {source_, mark.line + 1, std::max(mark.column - widened, 0) + 1};
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish(start(Yaml::Kind::null, mark, anchor));
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Open scalar = start(Yaml::Kind::scalar, mark, anchor);
    if (contains(value, '\0')) scalar.node.fail("a value cannot hold a NUL");
    if (!is_utf8(value)) scalar.node.fail("this text is not UTF-8; save the file as UTF-8");
    scalar.node.text_ = value;
    scalar.node.quoted_ = tag != "?";
    // Long text counts for more, or a few aliases of it could fill the memory.
    count(scalar.node.where_, value.size() / 100);
    finish(std::move(scalar));
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw InputError(place(mark), "an alias cannot hold itself");
    const auto& [node, values] = found->second;
    count(place(mark), values);
    check_depth(place(mark), depth(node));
    finish({node, YAML::NullAnchor, values_});
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(start(Yaml::Kind::list, mark, anchor));
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(start(Yaml::Kind::map, mark, anchor));
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Yaml node;
    YAML::anchor_t anchor;
    std::size_t values_before;
  };

  static std::size_t depth(const Yaml& node) {
    std::size_t deepest = 0;
    for (const Yaml& child : node.children_) deepest = std::max(deepest, depth(child));
    return deepest + 1;
  }

  void check_depth(const Location& where, std::size_t more) const {
    if (open_.size() + more <= Yaml::kMaxDepth) return;
    throw InputError(
        where, fmt::format("this value is nested deeper than the limit of {}", Yaml::kMaxDepth));
  }

  void count(const Location& where, std::size_t more) {
    values_ += more;
    if (values_ <= Yaml::kMaxValues) return;
    throw InputError(where,
                     fmt::format("the file is over the limit of {} values, with aliases expanded",
                                 grouped(Yaml::kMaxValues)));
  }

  Open start(Yaml::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    Open item{{}, anchor, values_};
    item.node.kind_ = kind;
    item.node.where_ = item.node.key_where_ = place(mark);
    check_depth(item.node.where_, 1);
    count(item.node.where_, 1);
    return item;
  }

  void close() {
    Open item = std::move(open_.back());
    open_.pop_back();
    if (item.node.is_map()) pair_up(item.node);
    finish(std::move(item));
  }

  void finish(Open item) {
    if (item.anchor != YAML::NullAnchor) {
      anchors_[item.anchor] = {item.node, values_ - item.values_before};
    }
    if (!open_.empty()) {
      open_.back().node.children_.push_back(std::move(item.node));
    } else if (!item.node.is_null()) {
      if (!root_.is_null()) item.node.fail("a second YAML document starts here; keep one");
      root_ = std::move(item.node);
    }
  }

  /// Turns alternating keys and values into values that know their keys.
  static void pair_up(Yaml& map) {
    std::vector<Yaml> flat = std::exchange(map.children_, {});
    std::map<std::string, int> lines;
    std::vector<Yaml> merged;
    for (std::size_t i = 0; i + 1 < flat.size(); i += 2) {
      const Yaml& key = flat[i];
      Yaml& value = flat[i + 1];
      if (!key.is_scalar()) {
        map.fail("a key must be plain text; a {{{{placeholder}}}} needs quotes");
      }
      value.typed_key_ = key.text_;
      value.key_ = lower(key.text_);
      value.key_where_ = key.where_;
      if (value.is_null()) value.where_ = key.where_;
      if (const auto [first, is_new] = lines.emplace(value.key_, key.where_.line); !is_new) {
        key.fail("duplicate key \"{}\"; it is first set on line {}", printable(key.text_),
                 first->second);
      }
      if (value.key_ == "<<") {
        merged = value.items();
      } else {
        map.children_.push_back(std::move(value));
      }
    }
    for (const Yaml& other : merged) {
      for (const Yaml& entry : other.entries()) {
        if (lines.emplace(entry.key_, 0).second) map.children_.push_back(entry);
      }
    }
  }

  Source source_;
  bool tabbed_;
  Yaml root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, std::pair<Yaml, std::size_t>> anchors_;
  std::size_t values_ = 0;
};

Yaml Yaml::parse(const Source& source) {
  YamlBuilder builder(source);
  std::istringstream stream(builder.text());
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) {
    }
  } catch (const YAML::Exception& error) {
    const Location where = builder.place(error.mark);
    throw InputError(where, fmt::format("bad YAML: {}{}", error.msg, unseen_cause(where)));
  }
  return builder.take();
}

}  // namespace ibccsweep
