#pragma once

#include "support/files.hpp"

namespace ibccsweep {

/// The process that has taken a results directory.
struct Holder {
  enum class State : std::uint8_t { alive, dead, elsewhere };

  State state = State::alive;
  std::string name;  ///< `process 12 of root on sm1`
};

std::optional<Holder> holder_of(const Path& directory);

/// Makes us the only writer of a results directory, without file locks, which fail on NFS and
/// Lustre. A file that is created exclusively names the holder. On the holder's own machine we can
/// tell that it has died and take over; from any other, only the user can.
class WriterLock {
 public:
  /// Throws InputError, naming the holder.
  explicit WriterLock(const Path& directory);
  WriterLock(const WriterLock&) = delete;
  WriterLock& operator=(const WriterLock&) = delete;
  ~WriterLock();

  /// False if the directory has been removed or moved, or another process has taken it.
  [[nodiscard]] bool is_held() const { return try_read_file(file_) == signature_; }

 private:
  Path file_;
  std::string signature_;
};

}  // namespace ibccsweep
