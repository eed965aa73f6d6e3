#pragma once

#include <cstdint>
#include <string>

#include "support/choices.hpp"

namespace ibccsweep {

enum class FileKind : std::uint8_t { campaign, site };
inline constexpr Choices<FileKind, 2> kFileKinds{{"campaign", "site"}};

/// The JSON Schema of such a file. It knows only the usual spelling of each key, so `plan` accepts
/// more than the schema does.
std::string json_schema(FileKind kind);

}  // namespace ibccsweep
