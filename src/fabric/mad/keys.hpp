#pragma once

#include <map>

#include "formats/mad.hpp"
#include "support/source_file.hpp"

namespace ibccsweep {

/// One end of a cable: the GUID of an adapter's port or of a switch, and a port number there.
using CableEnd = std::pair<Guid, unsigned>;

/// The keys that the fabric's devices expect. They are secrets.
struct ManagementKeys {
  std::uint64_t m_key = 0;
  std::uint64_t cc_key = 0;
  // By port GUID, where each port has a key of its own.
  std::map<Guid, std::uint64_t> port_m_keys;
  std::map<Guid, std::uint64_t> port_cc_keys;
  /// The port at the far end of each cable. A port with an M_Key of its own does not even tell its
  /// GUID without that key.
  std::map<CableEnd, Guid> neighbors;

  /// The three maps above are read from OpenSM's files, of which a fabric may need only some.
  struct Files {
    std::filesystem::path directory;
    bool has_m_keys = false;
    bool has_cc_keys = false;
    std::string digest;  ///< of their contents when they were last read
  } files;

  /// Reads the files, and returns whether they have changed since the last time. Throws InputError.
  bool read_files();

  /// Returns the port's key for MADs of this class, or 0 if the class takes no key.
  [[nodiscard]] std::uint64_t key_for(MadClass kind, Guid port) const;
};

// Readers of OpenSM's cache. They throw InputError, which never quotes the file.

/// `guid2mkey` or `guid2cckey`: lines of a port GUID and its key.
std::map<Guid, std::uint64_t> read_key_file(const Source& source);
/// `neighbors`: lines of two cable ends, each as `GUID:port`.
std::map<CableEnd, Guid> read_neighbor_file(const Source& source);

}  // namespace ibccsweep
