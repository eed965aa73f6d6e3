#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibccsweep {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// A text file that a person wrote or saved, kept so that errors can quote it.
/// The text has no byte-order mark, and its lines end in LF.
class SourceFile {
 public:
  static constexpr std::size_t kMaxBytes = std::size_t{64} << 20;

  SourceFile(std::filesystem::path path, std::string_view bytes);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;
  ~SourceFile() = default;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Returns the directory that paths in this file are relative to. For text from a descriptor,
  /// such as `/dev/stdin` or `<(command)`, that is the working directory, given as the empty path.
  [[nodiscard]] std::filesystem::path directory() const;
  [[nodiscard]] std::filesystem::path absolute_directory() const;
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<std::string_view>& lines() const { return lines_; }
  /// The file exactly as it was saved.
  [[nodiscard]] const std::string& bytes() const { return bytes_ ? *bytes_ : text_; }

 private:
  std::filesystem::path path_;
  std::string text_;
  std::vector<std::string_view> lines_;
  std::optional<std::string> bytes_;  ///< kept only if they differ from the text
};

using Source = std::shared_ptr<const SourceFile>;

/// Throws InputError if the file is missing, too large or not text.
/// A pipe can be read only once, so a second call for the same pipe gives the same text.
Source load_source(const std::filesystem::path& path);

Source make_source(std::filesystem::path path, std::string_view bytes);

}  // namespace ibccsweep
