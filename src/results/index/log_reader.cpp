#include "results/index/records.hpp"

namespace ibccsweep {
namespace {

[[noreturn]] void refuse_line(const Path& file, std::size_t number) {
  throw InputError("{}:{}: this record is damaged; delete the line to go on without it",
                   file.string(), number);
}

Record record_in(const std::string& line, const Path& file, std::size_t number) {
  try {
    return parse_record(line);
  } catch (const std::bad_alloc&) {
    throw;  // The record is not at fault, so the user must not be told to delete it.
  } catch (const std::exception&) {
    refuse_line(file, number);
  }
}

}  // namespace

ParsedLog parse_log(std::istream& log, const Path& file) {
  ParsedLog parsed;
  auto& [runs, trials] = parsed.results;
  std::string line;
  for (std::size_t number = 1; std::getline(log, line).good(); ++number) {
    // A power cut can leave a block of zeros in the last record, but in no other.
    if (line.find('\0') != std::string::npos) {
      if (std::getline(log, line).good()) refuse_line(file, number);
      break;
    }
    Record record = record_in(line, file, number);
    if (const auto* header = std::get_if<LogHeader>(&record)) {
      if (header->version > kIndexVersion) {
        throw InputError("{} is of format {}, and this ibccsweep reads up to {}; use a newer one",
                         file.string(), header->version, kIndexVersion);
      }
    } else if (number == 1) {
      throw InputError("{} is not an index of ibccsweep", file.string());
    } else if (auto* trial = std::get_if<Trial>(&record)) {
      if (trial->run < 1 || trial->run > runs.size()) refuse_line(file, number);
      trials.push_back(std::move(*trial));
    } else {
      runs.push_back(std::get<Run>(std::move(record)));
    }
    parsed.whole_bytes += line.size() + 1;
  }
  if (log.bad()) throw_errno("cannot read " + file.string());
  return parsed;
}

}  // namespace ibccsweep
