#include "support/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>

#include "support/error.hpp"

namespace ibccsweep {
namespace {

/// Leaves `errno` set on failure.
std::optional<std::string> read_some(const Path& path, std::size_t limit) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;

  std::string bytes;
  std::array<char, 65536> buffer;  // NOLINT(*-member-init): read() fills it
  while (bytes.size() < limit) {
    const ssize_t count =
        ::read(file.get(), buffer.data(), std::min(buffer.size(), limit - bytes.size()));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) bytes.append(buffer.data(), count);
  }
  return bytes;
}

}  // namespace

void Descriptor::close() {
  if (fd_ >= 0) ::close(std::exchange(fd_, -1));
}

Descriptor open_file(const Path& path, int flags, mode_t mode) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) throw_errno("cannot open " + path.string());
  return file;
}

void allow_many_descriptors() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

Descriptor memory_file() {
  Descriptor file(::memfd_create("ibccsweep", MFD_CLOEXEC));
  if (!file) throw_errno("cannot create a memory file");
  return file;
}

Path path_of_descriptor(int fd) { return fmt::format("/proc/self/fd/{}", fd); }

void write_all(int fd, std::string_view bytes, const Path& what) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_errno("cannot write " + what.string());
    if (count > 0) bytes.remove_prefix(count);
  }
}

void sync_file(int fd, const Path& what) {
  // EINVAL: this file system cannot sync such an object, so there is nothing to wait for.
  if (::fsync(fd) != 0 && errno != EINVAL) throw_errno("cannot sync " + what.string());
}

void sync_directory(const Path& directory) {
  const Path path = directory.empty() ? "." : directory;
  sync_file(open_file(path, O_RDONLY | O_DIRECTORY).get(), path);
}

std::string read_file(const Path& path, std::size_t limit) {
  auto bytes = read_some(path, limit);
  if (!bytes) throw_errno("cannot read " + path.string());
  return std::move(*bytes);
}

std::optional<std::string> try_read_file(const Path& path) {
  return read_some(path, std::numeric_limits<std::size_t>::max());
}

std::string read_part(const Path& path, std::uint64_t offset, std::uint64_t length) {
  const Descriptor source = open_file(path, O_RDONLY);
  const std::uint64_t size = ::lseek(source.get(), 0, SEEK_END);
  std::string bytes(std::min(length, size - std::min(offset, size)), '\0');
  const ssize_t count =
      ::pread(source.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (count < 0) throw_errno("cannot read " + path.string());
  bytes.resize(count);
  return bytes;
}

void write_file(const Path& path, std::string_view bytes, mode_t mode) {
  write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC, mode).get(), bytes, path);
}

FileAccess FileAccess::of(const Path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) throw_errno("cannot read " + path.string());
  // With an access list, the group bits are its mask, and may be more than the group has.
  const bool has_list = ::getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
  return {status.st_mode & (has_list ? 07707 : 07777), status.st_uid, status.st_gid};
}

void FileAccess::apply(int fd) const {
  struct stat now{};
  if (::fstat(fd, &now) != 0) throw_errno("cannot read a new file's permissions");
  const bool same_group = (now.st_uid == owner && now.st_gid == group) ||
                          ::fchown(fd, owner, group) == 0 ||
                          ::fchown(fd, static_cast<uid_t>(-1), group) == 0;
  // Members of a foreign group get what everyone gets, and no more.
  const mode_t wanted = same_group ? mode : (mode & ~S_IRWXG) | (mode & (mode << 3) & S_IRWXG);
  if ((now.st_mode & 07777) != wanted && ::fchmod(fd, wanted) != 0) {
    throw_errno("cannot set a new file's permissions");
  }
}

void replace_file(const Path& path, std::string_view bytes,
                  const std::optional<FileAccess>& access) {
  const Path draft = path.parent_path() / ("." + path.filename().string() + ".ibccsweep-new");
  ::unlink(draft.c_str());
  try {
    const Descriptor file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL, access ? 0600 : 0666);
    if (access) access->apply(file.get());
    write_all(file.get(), bytes, path);
    sync_file(file.get(), path);
    if (::rename(draft.c_str(), path.c_str()) != 0) throw_errno("cannot replace " + path.string());
  } catch (const Error&) {
    discard(draft);
    throw;
  }
  sync_directory(path.parent_path());
}

TemporaryDirectory::TemporaryDirectory() {
  std::string name = absolute(std::filesystem::temp_directory_path()) / "ibccsweep-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_errno("cannot create " + name);
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() { discard(path_); }

void discard(const Path& path) noexcept {
  std::error_code ignored;
  remove_all(path, ignored);
}

}  // namespace ibccsweep
