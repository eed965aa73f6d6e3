#pragma once

#include <array>
#include <mutex>
#include <thread>

#include "support/error.hpp"
#include "support/files.hpp"

namespace ibccsweep {

/// The results' file system did not take a trial's output, so the trial says nothing of its point.
class OutputLost : public Error {
 public:
  using Error::Error;
};

/// Stores a workload's standard output and standard error in two files.
///
/// The workload writes to pipes, and a thread copies those to the files. If it wrote to the files
/// itself, only it would learn of a full disk, and many programs go on without a word.
class OutputRecorder {
 public:
  enum class Stream : std::uint8_t { out, err };

  /// Creates both files, which must not exist.
  OutputRecorder(const Path& out, const Path& err);
  OutputRecorder(const OutputRecorder&) = delete;
  OutputRecorder& operator=(const OutputRecorder&) = delete;
  /// Stores what is still in the pipes, if it can.
  ~OutputRecorder();

  /// The descriptor to give to the workload. Writes to it fail once the file has failed.
  [[nodiscard]] int pipe(Stream stream);

  // These first store all that has been written so far, and throw OutputLost if any of it was lost.

  void flush();
  /// Also waits for the disk.
  void sync();
  void append(Stream stream, std::string_view text);
  [[nodiscard]] std::size_t size(Stream stream);
  /// Shortens the file to `offset` bytes, and returns what it took off.
  std::string cut_back(Stream stream, std::size_t offset);

 private:
  struct Recording {
    Path path;
    Descriptor file;
    Descriptor read_end;
    Descriptor write_end;
  };

  [[nodiscard]] Recording& recording(Stream stream) {
    return recordings_.at(static_cast<std::size_t>(stream));
  }
  void start_copying();
  /// Returns false once anything has been lost.
  bool copy_waiting_bytes();

  std::array<Recording, 2> recordings_;
  std::mutex mutex_;
  std::string failure_;  ///< empty as long as nothing is lost
  Descriptor stop_;      ///< an eventfd that ends the thread
  std::thread copier_;
};

/// Throws OutputLost if `directory` has no room for a small file.
void require_free_space(const Path& directory);

}  // namespace ibccsweep
