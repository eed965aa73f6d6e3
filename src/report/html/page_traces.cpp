#include <cmath>
#include <set>
#include <unordered_map>

#include "report/html/page_details.hpp"
#include "support/number.hpp"
#include "workload/parsers/output.hpp"

namespace ibccsweep {
namespace {

/// Packs the flows and ports of one trial after another.
class TracePacker {
 public:
  /// Whether the page has room for another trial, and not too much output has been read.
  [[nodiscard]] bool has_room() const {
    constexpr std::size_t kRoom = 2'400'000;
    constexpr std::size_t kMostRead = 64 << 20;
    return packed_bytes_ < kRoom && read_bytes_ < kMostRead;
  }

  void add(const Trial& trial, const Run& run, const Path& directory) {
    Json trace{{"flows", Json::array()}, {"all", 0}, {"ports", Json::array()}};
    for (const PortActivity& port : trial.hottest_ports) {
      trace["counters"].push_back(Json::array(
          {place_of({port.from, port.to}), port.xmit_wait, port.xmit_bytes, port.xmit_discards}));
    }
    try {
      for (const Occupation& each : run.occupations) {
        add_report(each.workload, directory / (each.workload + ".out"), trace);
      }
    } catch (const std::runtime_error& error) {
      trace["problem"] = error.what();
    }
    packed_bytes_ += size_in_page(trace);
    trials_.push_back(Json::array({trial.number, std::move(trace)}));
  }

  [[nodiscard]] Json json() && {
    return {{"names", std::move(names_)}, {"trials", std::move(trials_)}};
  }

 private:
  void add_report(const std::string& workload, const Path& file, Json& trace) {
    constexpr std::size_t kMostFlows = 40;
    constexpr std::size_t kLongestReport = 32 << 20;
    if (!is_own_file(file) || read_file(file, 4096).find("ibccsweep-flows ") == std::string::npos) {
      return;
    }
    const std::string text = read_file(file, kLongestReport);
    read_bytes_ += text.size();
    const BenchmarkOutput output = find_format("flows").parse(text);
    // If there are many flows, the page gets an even sample, and the first flow of each group.
    const std::size_t stride = (output.rows.size() + kMostFlows - 1) / kMostFlows;
    std::set<std::string> groups;
    for (std::size_t i = 0; i < output.rows.size(); ++i) {
      if (groups.insert(text_of(output.rows[i], "group")).second || i % stride == 0) {
        trace["flows"].push_back(packed_flow(workload, output.rows[i]));
      }
    }
    trace["all"] = trace["all"].get<std::size_t>() + output.rows.size();
    for (const Values& port : output.ports) {
      trace["ports"].push_back(
          Json::array({place_of({workload, text_of(port, "from"), text_of(port, "to")}),
                       from(find_in(port, "wait_us")), from(find_in(port, "busy"))}));
    }
  }

  Json packed_flow(const std::string& workload, const Values& flow) {
    constexpr std::string_view kDigits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    constexpr double kSteps = (kDigits.size() * kDigits.size()) - 1;
    const std::string series = text_of(flow, "series_gbps");
    std::vector<double> rates;
    double peak = 0;
    for (const auto text : words(series, ",")) {
      const double rate = to_number(text).value_or(0);
      peak = std::max(peak, rates.emplace_back(std::isfinite(rate) && rate > 0 ? rate : 0));
    }
    std::string digits;
    for (const double rate : rates) {
      const auto step = static_cast<std::size_t>(peak > 0 ? std::lround(rate / peak * kSteps) : 0);
      digits += {kDigits[step / kDigits.size()], kDigits[step % kDigits.size()]};
    }
    return Json::array({place_of({workload, text_of(flow, "group"), text_of(flow, "from"),
                                  text_of(flow, "to"), text_of(flow, "interval_s")}),
                        peak, digits});
  }

  static std::string text_of(const Values& row, const std::string& field) {
    return find_in(row, field).value_or(Value()).text;
  }

  /// Most trials have the same flows and ports, so their names are listed once.
  std::size_t place_of(const Strings& names) {
    const auto [found, is_new] = places_.try_emplace(join(names, "\n"), names_.size());
    if (is_new) packed_bytes_ += size_in_page(names_.emplace_back(names));
    return found->second;
  }

  std::unordered_map<std::string, std::size_t> places_;
  Json names_ = Json::array();
  Json trials_ = Json::array();
  std::size_t packed_bytes_ = 0;
  std::size_t read_bytes_ = 0;
};

}  // namespace

Json traces_of(const std::vector<const Trial*>& trials, const Run& run, const Path& directory) {
  TracePacker packer;
  for (const Trial* trial : trials) {
    if (!packer.has_room()) break;
    packer.add(*trial, run, directory / trial->directory());
  }
  return std::move(packer).json();
}

}  // namespace ibccsweep
