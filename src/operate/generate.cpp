#include "operate/generate.hpp"

#include <fcntl.h>

#include <set>

#include "formats/provenance.hpp"
#include "report/table.hpp"
#include "support/hash.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

/// Lists each file that we wrote, after its digest.
constexpr const char* kManifest = ".ibccsweep-generated";
constexpr std::array kIndexes{"index", "index.csv"};

constexpr std::string_view kRule = "\n################################\n\n";

/// What the names of a point's files start with.
std::string stem_of(std::uint64_t point) { return fmt::format("conf/opensm_cc{}.", point); }

std::string lines_for(const Values& axes) {
  std::string text;
  for (const auto& [axis, value] : axes) text += fmt::format("{} {}\n", axis, value.text);
  return text;
}

/// The files in `directory` that are still as we wrote them.
std::set<std::string> own_files(const Path& directory) {
  std::set<std::string> names;
  const std::string manifest = try_read_file(directory / kManifest).value_or("");
  for (const auto line : split(manifest, '\n')) {
    const auto name = line.substr(line.find(' ') + 1);
    if (!contains(kIndexes, name) && Path(name).parent_path() != "conf") continue;
    const Path file = directory / name;
    if (is_regular_file(symlink_status(file)) && line.starts_with(digest_file(file))) {
      names.emplace(name);
    }
  }
  return names;
}

void clear_the_way(const Campaign& campaign, const Grid& grid, const Path& directory) {
  if (!exists(directory)) return;
  if (!is_directory(directory)) throw InputError("{} is not a directory", directory.string());
  const SideFiles side_files = campaign.side_files();
  const std::set<std::string> ours = own_files(directory);
  const auto check = [&](const std::string& name) {
    if (ours.contains(name) || !exists(symlink_status(directory / name))) return;
    throw InputError(
        "{} is in the way: ibccsweep did not write it, or it has been changed since; move it, or "
        "choose another directory",
        (directory / name).string());
  };
  for (const char* name : kIndexes) check(name);
  if (!is_directory(directory / "conf")) check("conf");
  for (std::uint64_t point = 0; point < campaign.sweep.space.size(); ++point) {
    if (!grid.admits(point)) continue;
    check(stem_of(point) + "conf");
    for (const SideFile& file : side_files) check(stem_of(point) + file.name());
  }
  for (const std::string& name : ours) {
    if (const Source& policy = campaign.sweep.policy_file;
        policy && is_same_place(policy->path(), directory / name)) {
      throw InputError(
          "the base policy {} is among the files that this would replace; copy it elsewhere first",
          policy->path().string());
    }
    if (campaign.sweep.base_path && equivalent(*campaign.sweep.base_path, directory / name)) {
      throw InputError(
          "the base file {} is among those that this would replace; copy it elsewhere first",
          campaign.sweep.base_path->string());
    }
  }
  for (const Path named : campaign.sweep.base.paths()) {
    if (!is_same_place(named.parent_path(), directory / "conf")) continue;
    if (ours.contains("conf" / named.filename())) {
      throw InputError(
          "{} is in use by the base file, and this would replace it; choose another directory",
          named.string());
    }
  }
  for (const std::string& name : ours) remove(directory / name);
  remove(directory / kManifest);
}

/// A file that grows by many small pieces. It gets its name only when it is whole.
class Draft {
 public:
  Draft(const Path& directory, const std::string& name)
      : path_(directory / name),
        draft_(directory / ("." + name + ".ibccsweep-new")),
        file_(open_file(draft_, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { discard(draft_); }

  void append(std::string_view text) {
    constexpr std::size_t kBuffer = 1 << 18;
    buffer_ += text;
    if (buffer_.size() > kBuffer) flush();
  }

  /// Returns its line for the manifest.
  std::string finish() {
    flush();
    rename(draft_, path_);
    return fmt::format("{} {}\n", digest_file(path_), path_.filename().string());
  }

 private:
  void flush() {
    write_all(file_.get(), buffer_, path_);
    buffer_.clear();
  }

  Path path_;
  Path draft_;
  Descriptor file_;
  std::string buffer_;
};

/// A config holds the base file's keys, so it is never more readable than that file.
void write_config(const Path& path, std::string_view text,
                  const std::optional<FileAccess>& access) {
  const Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_EXCL, access ? 0600 : 0666);
  try {
    if (access) access->apply(file.get());
    write_all(file.get(), text, path);
  } catch (const Error&) {
    discard(path);
    throw;
  }
}

}  // namespace

void generate(const Campaign& campaign, const Grid& grid, const Path& directory) {
  campaign.mechanism->require_dialect(campaign.sweep.dialect);
  const ConfigWriter& writer = campaign.mechanism->writer;
  campaign.sweep.space.require_listable(campaign.place("sweep"));
  std::optional<FileAccess> access;
  // A pipe or a device has no permissions worth keeping, but may still have brought keys.
  if (const auto& base = campaign.sweep.base_path) {
    access = is_regular_file(*base) ? FileAccess::of(*base) : FileAccess();
  }
  // If a config cannot name its files, this throws while nothing has been removed yet.
  (void)with_files({}, campaign.side_files(), directory / stem_of(0));
  clear_the_way(campaign, grid, directory);
  create_directories(directory / "conf");
  const Descriptor manifest = open_file(directory / kManifest, O_WRONLY | O_CREAT | O_EXCL);
  Draft index(directory, kIndexes[0]);
  Draft table(directory, kIndexes[1]);

  Strings columns = campaign.sweep.space.names();
  columns.insert(columns.begin(), {"point", "conf_file"});
  table.append(csv_line(columns));
  const auto write = [&](const std::string& name, std::string_view text) {
    write_all(manifest.get(), fmt::format("{} {}\n", digest(text), name), directory);
    write_config(directory / name, text, access);
  };

  // What `best` or `tune` has said of the base file is not true of the files that are made from it.
  const ConfigFile base(
      make_source("the base file", Provenance::removed_from(campaign.sweep.base.bytes())));
  for (std::uint64_t point = 0; point < campaign.sweep.space.size(); ++point) {
    throw_if_interrupted();
    if (!grid.admits(point)) continue;
    const Values axes = campaign.sweep.space.at(point);
    const Values parameters = campaign.sweep.parameters(axes);
    const auto [config, index_lines] =
        writer.generate != nullptr
            ? writer.generate(parameters, campaign.sweep.basis)
            : ConfigWriter::Generated{writer.configure(parameters, campaign.sweep.basis)};
    const Setup setup =
        Setup::of(config, parameters, render_files(campaign.definition, parameters));

    const std::string stem = stem_of(point);
    const std::string name = stem + "conf";
    for (const SideFile& file : setup.files()) write(stem + file.name(), file.text);
    write(name, base.with(with_files(setup.options(), setup.files(), directory / stem)));
    index.append(
        fmt::format("{}\n{}{}", name, index_lines ? *index_lines : lines_for(axes), kRule));

    Strings row{std::to_string(point), name};
    for (const Axis& axis : campaign.sweep.space.axes()) {
      row.push_back(parameters.at(axis.name).text);
    }
    table.append(csv_line(row));
  }
  for (Draft* draft : {&index, &table}) write_all(manifest.get(), draft->finish(), directory);
}

}  // namespace ibccsweep
