#include <bit>

#include "campaign/yaml/readers.hpp"
#include "support/number.hpp"
#include "topology/shortest_paths.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

Seconds read_span(const Yaml& yaml, Seconds least, Seconds most) {
  const Seconds span = yaml.check([&] { return parse_duration(yaml.key(), yaml.text()); });
  if (span < least || span > most) {
    yaml.fail("{} must be from {} to {}", yaml.key(), format_duration(least),
              format_duration(most));
  }
  return span;
}

std::uint64_t read_bytes(const Yaml& yaml) {
  return yaml.check([&] { return parse_size(yaml.key(), yaml.text()); });
}

double read_between(const Yaml& yaml, double least, double most) {
  const double number = yaml.check([&] { return parse_number(yaml.key(), yaml.text()); });
  if (number < least || number > most) {
    yaml.fail("{} must be from {} to {}", yaml.key(), least, most);
  }
  return number;
}

/// A time, or `{from, to}` for a window that grows until the flows are steady.
void read_window(const Yaml& yaml, Assumptions& model) {
  if (yaml.is_map()) yaml.allow("from to");
  model.window = read_span(yaml.is_map() ? yaml.at("from") : yaml, 1us, 1h);
  model.longest_window = yaml.is_map() ? read_span(yaml.at("to"), model.window, 1h) : model.window;
  model.warmup = model.window / 4;
}

constexpr std::string_view kDeviceKeys =
    "warmup buffer mtu delay host_delay vls receive_gbps routing threshold_scale all_switches_mark";

void read_devices(const Yaml& yaml, Assumptions& model) {
  if (const auto all = yaml.find("all_switches_mark")) model.all_switches_mark = all->flag();
  if (const auto routing = yaml.find("routing")) model.routing = routing->choice(kRoutingKinds);
  if (const auto scale = yaml.find("threshold_scale")) {
    model.threshold_scale = read_between(*scale, 0.01, 100);
  }
  if (const auto warmup = yaml.find("warmup")) model.warmup = read_span(*warmup, 0s, 1h);
  if (const auto delay = yaml.find("delay")) model.delay = read_span(*delay, 0s, 1s);
  if (const auto delay = yaml.find("host_delay")) model.host_delay = read_span(*delay, 0s, 1s);
  if (const auto lanes = yaml.find("vls")) {
    model.virtual_lanes = lanes->small_integer(1, 15);
  }
  if (const auto mtu = yaml.find("mtu")) {
    const std::uint64_t bytes = read_bytes(*mtu);
    if (!std::has_single_bit(bytes) || bytes < 256 || bytes > 4096) {
      mtu->fail("mtu must be 256, 512, 1024, 2048 or 4096");
    }
    model.mtu = static_cast<unsigned>(bytes);
  }
  if (const auto buffer = yaml.find("buffer")) {
    constexpr std::uint64_t kLargest = 64 << 20;
    const unsigned packet = Assumptions::credits_for(model.mtu) * Assumptions::kCreditBytes;
    model.buffer_bytes = read_bytes(*buffer);
    if (model.buffer_bytes < packet || model.buffer_bytes > kLargest) {
      buffer->fail("buffer must be from one packet ({} bytes) to 64MiB", packet);
    }
  }
  if (const auto rate = yaml.find("receive_gbps")) {
    model.receive_gbps = Gbps(read_between(*rate, 0.01, 10'000));
  }
}

/// Files, or directories of them.
std::vector<Source> read_dump_files(const Yaml& yaml) {
  std::vector<Source> dumps;
  for (const Yaml& item : yaml.items()) {
    if (!is_directory(item.path())) {
      dumps.push_back(item.source());
      continue;
    }
    std::vector<Path> files;
    for (const auto& entry : std::filesystem::directory_iterator(item.path())) {
      if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.')) {
        files.push_back(entry.path());
      }
    }
    std::ranges::sort(files);
    for (const Path& file : files) dumps.push_back(load_source(file));
  }
  if (dumps.empty()) yaml.fail("routes names no file");
  return dumps;
}

}  // namespace

Assumptions read_assumptions(const Yaml& yaml, Assumptions model) {
  if (const auto simulate = yaml.find("simulate")) read_window(*simulate, model);
  if (const auto devices = yaml.find("model")) {
    devices->allow(kDeviceKeys);
    read_devices(*devices, model);
  }
  return model;
}

HiddenDevices read_hidden_devices(const Source& source) {
  const Yaml yaml = Yaml::parse(source);
  if (yaml.is_null()) yaml.fail("the file is empty");
  yaml.allow(fmt::format("{} noise marking", kDeviceKeys));
  HiddenDevices devices{[yaml](Assumptions model) {
    read_devices(yaml, model);
    return model;
  }};
  (void)devices.change({});
  if (const auto marking = yaml.find("marking")) devices.switches_mark = marking->flag();
  if (const auto noise = yaml.find("noise")) {
    devices.noise = noise->check([&] { return parse_share("noise", noise->text()); });
    if (devices.noise < 0 || devices.noise > 0.5) {
      noise->fail("noise must be from 0 to 50%, such as 3%");
    }
  }
  return devices;
}

std::optional<HiddenDevices> hidden_devices_of(const Path& emulated_topology) {
  const Path file = emulated_topology.parent_path() / kHiddenDevicesFile;
  return exists(file) ? std::optional(read_hidden_devices(load_source(file))) : std::nullopt;
}

void read_model(const Yaml& yaml, Site::Fabric& fabric) {
  fabric.model = read_assumptions(yaml, fabric.model);
  if (const auto routes = yaml.find("routes")) {
    if (fabric.has_devices()) {
      routes->fail_at_key(
          "routes belongs to kind: model; other fabrics are routed by their OpenSM");
    }
    const bool is_own =
        routes->is_scalar() && lower(routes->text()) == "minhop" && !exists(routes->path());
    fabric.routes = std::make_shared<const Routes>(
        is_own ? minhop_routes(*fabric.topology)
               : read_route_dumps(*fabric.topology, read_dump_files(*routes)));
  }
}

}  // namespace ibccsweep
