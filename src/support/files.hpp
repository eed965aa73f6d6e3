#pragma once

#include <sys/types.h>

#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

// Every failure here is an Error that names the file and the cause.
namespace ibccsweep {

using Path = std::filesystem::path;

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  void close();

 private:
  int fd_ = -1;
};

/// Opens with `O_CLOEXEC` added.
Descriptor open_file(const Path& path, int flags, mode_t mode = 0666);

/// Raises the limit on open files as far as we may, for a connection to each of many hosts.
void allow_many_descriptors();

/// A file with no name, in memory.
Descriptor memory_file();
/// Returns a path by which the file behind `fd` can be opened again, with its own offset.
Path path_of_descriptor(int fd);

/// `what` names the destination in the error.
void write_all(int fd, std::string_view bytes, const Path& what);
void sync_file(int fd, const Path& what);
void sync_directory(const Path& directory);

std::string read_file(const Path& path,
                      std::size_t limit = std::numeric_limits<std::size_t>::max());
/// Nothing if the file cannot be read, for whatever reason.
std::optional<std::string> try_read_file(const Path& path);
/// Up to `length` bytes of a file, from `offset` on.
std::string read_part(const Path& path, std::uint64_t offset, std::uint64_t length);
void write_file(const Path& path, std::string_view bytes, mode_t mode = 0666);

/// Who may read a file.
struct FileAccess {
  mode_t mode = 0600;
  uid_t owner = static_cast<uid_t>(-1);
  gid_t group = static_cast<gid_t>(-1);

  static FileAccess of(const Path& path);
  /// Gives the file this access. If its group cannot be set, the group it has gains no rights.
  void apply(int fd) const;
};

/// Replaces `path` by a rename: a reader, even after a crash, sees the old file or the new one.
void replace_file(const Path& path, std::string_view bytes,
                  const std::optional<FileAccess>& access = std::nullopt);

/// A directory under `$TMPDIR` that only we can enter, removed with the object.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

/// Removes a file or tree and ignores any failure, as clean-up code must.
void discard(const Path& path) noexcept;

}  // namespace ibccsweep
