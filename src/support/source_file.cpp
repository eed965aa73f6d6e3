#include "support/source_file.hpp"

#include <map>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

namespace ibccsweep {

SourceFile::SourceFile(std::filesystem::path path, std::string_view bytes)
    : path_(std::move(path)) {
  if (bytes.size() > kMaxBytes) {
    throw InputError("{}: the file is larger than the limit of {} MiB", path_.string(),
                     kMaxBytes >> 20);
  }
  if (bytes.find('\0') != std::string_view::npos) {
    throw InputError("{}: the file holds NUL bytes, so it is binary or UTF-16; save it as UTF-8",
                     path_.string());
  }
  const std::size_t start = bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  text_ = replace_all(replace_all(bytes.substr(start), "\r\n", "\n"), "\r", "\n");
  if (text_ != bytes) bytes_ = bytes;
  lines_ = split(text_, '\n');
  if (lines_.back().empty()) lines_.pop_back();
}

std::filesystem::path SourceFile::absolute_directory() const {
  return absolute(directory() / "file").parent_path();
}

std::filesystem::path SourceFile::directory() const {
  static const Pattern descriptor(R"(^/dev/stdin$|^/(dev|proc/\w+)/fd/\d+$)");
  return descriptor.search(path_.native()) ? Path() : path_.parent_path();
}

Source load_source(const std::filesystem::path& path) {
  static std::map<Path, Source> pipes;
  if (const auto known = pipes.find(path); known != pipes.end()) return known->second;
  std::string bytes;
  try {
    bytes = read_file(path, SourceFile::kMaxBytes + 1);
  } catch (const Error& error) {
    throw InputError(error.what());
  }
  Source source = make_source(path, bytes);
  if (!is_regular_file(path)) pipes.emplace(path, source);
  return source;
}

Source make_source(std::filesystem::path path, std::string_view bytes) {
  return std::make_shared<const SourceFile>(std::move(path), bytes);
}

}  // namespace ibccsweep
