#include "support/template.hpp"

#include "support/error.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {

Template::Template(std::string_view text, const Strings& known) : Template(text) {
  for (const std::string& name : names_) {
    if (!contains(known, name)) {
      throw InputError("unknown placeholder {{{{{}}}}}{}", name, did_you_mean(name, known));
    }
  }
}

Template::Template(std::string_view text) {
  static const Pattern placeholder(R"(\{\{\s*([A-Za-z]\w*)\s*\}\})");
  while (const auto found = placeholder.search(text)) {
    const std::string name = lower(found->at(1));
    const std::size_t start = found->front().data() - text.data();
    literals_.back() = text.substr(0, start);
    literals_.emplace_back();
    names_.push_back(name);
    text.remove_prefix(start + found->front().size());
  }
  literals_.back() = text;
}

std::string Template::render(const Lookup& lookup) const {
  std::string text = literals_.front();
  for (std::size_t i = 0; i < names_.size(); ++i) {
    text += lookup(names_[i]).value_or(Value{}).text + literals_[i + 1];
  }
  return text;
}

}  // namespace ibccsweep
