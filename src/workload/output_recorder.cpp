#include "workload/output_recorder.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "workload/output_text.hpp"

namespace ibccsweep {
namespace {

/// Runs `write`, and turns its failure into OutputLost.
template <typename Write>
void or_output_lost(Write write) {
  try {
    write();
  } catch (const Error& error) {
    throw OutputLost(error.what());
  }
}

/// What the pipe holds now. It does not wait, even if the writer goes on.
std::string take_waiting_bytes(const Descriptor& pipe) {
  int waiting = 0;
  ::ioctl(pipe.get(), FIONREAD, &waiting);
  std::string bytes(waiting, '\0');
  if (waiting > 0) bytes.resize(std::max<ssize_t>(::read(pipe.get(), bytes.data(), waiting), 0));
  return bytes;
}

}  // namespace

OutputRecorder::OutputRecorder(const Path& out, const Path& err) : recordings_{{{out}, {err}}} {
  for (Recording& each : recordings_) {
    // The file must be new, because a job's user may have left a link of that name here.
    or_output_lost(
        [&] { each.file = open_file(each.path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND); });
  }
}

OutputRecorder::~OutputRecorder() {
  if (!copier_.joinable()) return;
  ::eventfd_write(stop_.get(), 1);
  copier_.join();
  copy_waiting_bytes();
}

int OutputRecorder::pipe(Stream stream) {
  if (!copier_.joinable()) start_copying();
  return recording(stream).write_end.get();
}

void OutputRecorder::start_copying() {
  for (Recording& each : recordings_) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot create a pipe");
    each.read_end = Descriptor(ends[0]);
    each.write_end = Descriptor(ends[1]);
  }
  stop_ = Descriptor(::eventfd(0, EFD_CLOEXEC));
  if (!stop_) throw_errno("cannot create an eventfd");

  std::array<pollfd, 3> watched{{{stop_.get(), POLLIN, 0},
                                 {recordings_[0].read_end.get(), POLLIN, 0},
                                 {recordings_[1].read_end.get(), POLLIN, 0}}};
  copier_ = std::thread([this, watched]() mutable {
    do {
      ::poll(watched.data(), watched.size(), -1);
    } while (watched[0].revents == 0 && copy_waiting_bytes());
  });
}

bool OutputRecorder::copy_waiting_bytes() {
  const std::scoped_lock lock(mutex_);
  if (!failure_.empty()) return false;
  try {
    for (const Recording& each : recordings_) {
      if (each.read_end) write_all(each.file.get(), take_waiting_bytes(each.read_end), each.path);
    }
    return true;
  } catch (const Error& error) {
    failure_ = error.what();
  }
  for (Recording& each : recordings_) {
    each.read_end.close();  // the workload ends at its next write, and not at its timeout
    // Cut-off output is of no use, and its space lets the index record why the run stopped.
    [[maybe_unused]] const int status = ::ftruncate(each.file.get(), 0);
  }
  return false;
}

void OutputRecorder::flush() {
  if (!copy_waiting_bytes()) throw OutputLost(failure_);
}

void OutputRecorder::sync() {
  flush();
  for (const Recording& each : recordings_) {
    or_output_lost([&] { sync_file(each.file.get(), each.path); });
  }
}

void OutputRecorder::append(Stream stream, std::string_view text) {
  flush();
  or_output_lost([&] { write_all(recording(stream).file.get(), text, recording(stream).path); });
}

std::size_t OutputRecorder::size(Stream stream) {
  flush();
  return ::lseek(recording(stream).file.get(), 0, SEEK_END);
}

std::string OutputRecorder::cut_back(Stream stream, std::size_t offset) {
  flush();
  const Recording& own = recording(stream);
  std::string tail = read_part(own.path, offset, OutputText::kPart);
  if (::ftruncate(own.file.get(), static_cast<off_t>(offset)) != 0) {
    throw_errno("cannot shorten " + own.path.string());
  }
  return tail;
}

void require_free_space(const Path& directory) {
  constexpr std::size_t kTestBytes = 16384;
  const Path probe = directory / ".space-probe";
  try {
    const Descriptor file = open_file(probe, O_WRONLY | O_CREAT | O_EXCL);
    discard(probe);
    write_all(file.get(), std::string(kTestBytes, '.'), directory);
    sync_file(file.get(), directory);  // NFS reports a full disk only now
  } catch (const Error& error) {
    throw OutputLost(error.what());
  }
}

}  // namespace ibccsweep
