#include "operate/tune/directory.hpp"

#include "support/hash.hpp"

namespace ibccsweep::tuning {
namespace {

constexpr const char* kRequestFile = "request.txt";

[[noreturn]] void refuse(const Path& directory, std::string_view difference) {
  throw InputError("{} holds a tuning {}; give -o a new directory", directory.string(), difference);
}

/// What decides the answer, apart from the fabric: a line for the file, and words for its change.
std::vector<std::pair<std::string, std::string>> terms_of(const TuneRequest& request,
                                                          const Subject& subject) {
  Strings hosts;
  for (const HostGroup& leaf : subject.survey().leaves) {
    for (const Survey::Host& host : leaf) hosts.push_back(host.name);
  }
  return {{fmt::format("mechanism {}", subject.mechanism().identity.name), "of another mechanism"},
          {"hosts " + digest(join(hosts, ",")), "of other hosts"},
          {fmt::format("tolerate {:.6g}", request.tolerance), "with another --tolerate"},
          {fmt::format("budget {}", request.budget_for(subject)), "with another --budget"},
          {"cc_options " + digest(subject.cc_options()),
           "that started from other CC settings than opensm.conf has now"}};
}

}  // namespace

void claim_directory(const TuneRequest& request, const Subject& subject) {
  const Path& directory = request.directory;
  const bool is_resumed = exists(directory / Subject::kSiteFile);
  if (!is_resumed && exists(directory) && (!is_directory(directory) || !is_empty(directory))) {
    throw InputError("{} is in the way; give -o a new directory, or one that tune has made",
                     directory.string());
  }
  create_directories(directory);
  for (const auto& [name, text] : subject.files()) {
    if (!is_resumed) replace_file(directory / name, text);
    if (!subject.changes_hardware()) require_same(directory, directory / name, text);
  }

  const auto earlier = try_read_file(directory / kRequestFile);
  std::string text;
  for (const auto& [line, difference] : terms_of(request, subject)) {
    if (earlier && !contains(split(*earlier, '\n'), line)) refuse(directory, difference);
    text += line + '\n';
  }
  if (!earlier) replace_file(directory / kRequestFile, text);
}

void require_same(const Path& directory, const Path& file, const std::string& text) {
  if (try_read_file(file).value_or(text) != text) {
    refuse(directory, "of another fabric, from another --base, or by another release");
  }
}

}  // namespace ibccsweep::tuning
