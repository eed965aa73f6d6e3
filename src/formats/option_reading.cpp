#include <cerrno>
#include <cstdlib>
#include <map>

#include "formats/options.hpp"
#include "support/secrets.hpp"
#include "support/value.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kMostTableEntries = 128;
constexpr std::size_t kDigitsOfPortMask = 64;

/// OpenSM ignores a number above `accepted`, and sends only the bits in `sent` to the ports.
struct NumberWidth {
  std::uint64_t accepted = ~0ULL;
  std::uint64_t sent = ~0ULL;
};

NumberWidth width_of(std::string_view name) {
  static const std::map<std::string_view, NumberWidth> widths{
      {"cc_sw_cong_setting_control_map", {0xffffffff, 0x1f}},
      {"cc_sw_cong_setting_threshold", {0xff, 0xf}},
      {"cc_sw_cong_setting_credit_starvation_threshold", {0xff, 0xf}},
      {"cc_sw_cong_setting_marking_rate", {0xffff}},
      {"cc_ca_cong_setting_port_control", {0xffff, 1}},
      {"cc_ca_cong_setting_control_map", {0xffff}},
      {"cc_ca_cong_setting_ccti_timer", {0xffff}}};
  return find_in(widths, name).value_or(holds_cc_setting(name) ? NumberWidth{0xff} : NumberWidth());
}

OptionReading ignored_because(std::string_view name, std::string_view reason) {
  return {std::nullopt, fmt::format("OpenSM ignores this line, because {} {}", name, reason)};
}

OptionReading read_flag(std::string_view name, const std::string& value) {
  if (value == "TRUE") return {value};
  if (to_flag(value) == false) return {"FALSE"};
  return {"FALSE", fmt::format("OpenSM reads {} {} as FALSE; only TRUE, in capitals, turns it on",
                               name, printable(value))};
}

OptionReading read_number(std::string_view name, const std::string& value) {
  const std::string shown = is_secret_option(name) ? std::string(kRedacted) : printable(value);
  char* end = nullptr;
  errno = 0;
  const std::uint64_t number = std::strtoull(value.c_str(), &end, 0);
  if (value.empty() || *end != '\0' || errno == ERANGE) {
    return ignored_because(name, fmt::format("must be a number, and is \"{}\"", shown));
  }
  const auto [accepted, sent] = width_of(name);
  if (number > accepted) {
    return ignored_because(name, fmt::format("can be at most {}, and is {}", accepted, shown));
  }
  OptionReading reading{std::to_string(number & sent)};
  if (number > sent) {
    reading.complaint =
        fmt::format("{} {} does not fit its field, so it acts as {}", name, shown, number & sent);
  } else if (number > 7 && value.starts_with('0') && !lower(value).starts_with("0x")) {
    reading.complaint = fmt::format("OpenSM reads {} {} as an octal number{}", name, shown,
                                    is_secret_option(name) ? "" : fmt::format(", {}", number));
  }
  return reading;
}

OptionReading read_port_mask(std::string_view name, const std::string& value) {
  std::string digits = lower(value);
  if (digits.starts_with("0x")) digits.erase(0, 2);
  if (digits.empty() || digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
    return ignored_because(name, "must be a hexadecimal mask");
  }
  return {fmt::format("0x{:0>{}}", digits.substr(0, kDigitsOfPortMask), kDigitsOfPortMask),
          digits.size() > kDigitsOfPortMask
              ? fmt::format("OpenSM reads only the first {} digits of {}", kDigitsOfPortMask, name)
              : ""};
}

/// `shift:multiplier`, after both have been squeezed into the 16 bits that a port gets.
std::string sent_entry(const std::string& entry) {
  const auto shift = std::strtoul(entry.c_str(), nullptr, 0);
  const auto multiplier = std::strtoul(&entry[entry.find(':') + 1], nullptr, 0);
  const auto bits = static_cast<std::uint16_t>(shift << 14 | multiplier);
  return fmt::format("{}:{}", bits >> 14, bits & 0x3fff);
}

OptionReading read_entries(std::string_view name, const std::string& value) {
  const bool is_table = name == "cc_cct";
  if (is_table && value == "(null)") return {value};
  const auto written = is_table ? words(value, ",") : std::vector<std::string_view>{value};
  Strings sent;
  std::string complaint;
  for (const std::string_view entry : written) {
    if (sent.size() == kMostTableEntries) {
      complaint = fmt::format("OpenSM drops all but the first {} entries of {}", sent.size(), name);
      break;
    }
    if (!contains(entry, ':')) {
      return ignored_because(name, fmt::format("takes shift:multiplier, and has \"{}\"",
                                               shortened(printable(entry), 40)));
    }
    sent.push_back(sent_entry(std::string(entry)));
    if (complaint.empty() && sent.back() != trim(entry) && !contains(lower(entry), 'x')) {
      complaint = fmt::format("OpenSM sends the entry \"{}\" of {} as {}",
                              shortened(printable(trim(entry)), 40), name, sent.back());
    }
  }
  if (is_table && sent.size() < 2) {
    return {"(null)", "cc_cct has fewer than 2 entries, so OpenSM sends a table of zeros"};
  }
  return {join(sent, ","), complaint};
}

/// What is wrong with a value that OpenSM's parser accepts, such as a routing engine that it lacks.
std::string later_complaint(std::string_view name, const std::string& meaning,
                            const Dialect& dialect) {
  try {
    const std::string right = check_option(name, meaning, dialect);
    return right == meaning ? "" : fmt::format("OpenSM knows {} only as {}", meaning, right);
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace

bool is_known_option(std::string_view key) {
  const std::string_view name = split(key, ' ').front();
  return option_type(name) || holds_cc_setting(name);
}

OptionReading read_as_opensm(std::string_view name, const std::string& value,
                             const Dialect& dialect) {
  if (holds_cc_setting(name)) {
    if (name.ends_with("_mask")) return read_port_mask(name, value);
    if (name == "cc_cct" || name.ends_with("_delay")) return read_entries(name, value);
    return read_number(name, value);
  }
  const auto type = option_type(name);
  if (!type || (name.ends_with("_high_limit") && value == "-1")) return {value};
  if (type->kind == OptionType::Kind::flag) return read_flag(name, value);
  OptionReading reading =
      type->kind == OptionType::Kind::number ? read_number(name, value) : OptionReading{value};
  if (reading.complaint.empty()) {
    reading.complaint = later_complaint(name, reading.meaning.value_or(""), dialect);
  }
  return reading;
}

}  // namespace ibccsweep
