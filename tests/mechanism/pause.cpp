// A whole mechanism in one file, and an ibccsweep that has it. No hardware does this.
//
// A switch marks every packet while a root port's backlog is above `pause_backlog`. A sender that
// hears of a mark pauses for `pause_packets` packet times after its next packet.

#include "cc/registry/registry.hpp"
#include "cli/program.hpp"
#include "support/environment.hpp"
#include "support/number.hpp"

namespace ibccsweep::pausing {
namespace {

constexpr Attribute kSetting{MadClass::congestion, 0xff80};

/// A switch holds the first, and an adapter the second, each in the first byte of kSetting.
constexpr std::array kParameters{
    Parameter{.name = "pause_backlog",
              .option = "pause_backlog",
              .max = 255,
              .fallback = "64",
              .help = "The backlog above which a switch marks; 0 for never.",
              .unit = "credits"},
    Parameter{.name = "pause_packets",
              .option = "pause_packets",
              .max = 255,
              .fallback = "4",
              .help = "How long a sender pauses.",
              .unit = "packet times"}};

std::string name_on(bool is_switch) { return std::string(kParameters.at(is_switch ? 0 : 1).name); }
unsigned number_in(const PortState& state) { return state.empty() ? 0 : state[0][0]; }

class Protocol : public PortProtocol {
 public:
  [[nodiscard]] Part part(const Device& /*device*/, std::size_t /*index*/) const override {
    return {kSetting, 0, 1, "PauseSetting"};
  }
  [[nodiscard]] std::size_t part_count(const Device& /*device*/,
                                       const Abilities& /*abilities*/) const override {
    return 1;
  }

  [[nodiscard]] std::vector<Difference> differences(const Device& device, const PortState& wanted,
                                                    const PortState& found) const override {
    if (wanted == found) return {};
    return {{name_on(device.is_switch), std::to_string(number_in(wanted)),
             std::to_string(number_in(found))}};
  }

  [[nodiscard]] Values agreed_values(std::span<const PortState> switches,
                                     std::span<const PortState> adapters) const override {
    Values values;
    for (const bool is_switch : {true, false}) {
      const auto states = is_switch ? switches : adapters;
      if (!states.empty() && std::ranges::count(states, states[0]) == std::ssize(states)) {
        values[name_on(is_switch)] = Value::of(number_in(states[0]));
      }
    }
    return values;
  }
};

class EmulatedPort : public EmulatedSettings {
 public:
  std::optional<Mad> answer(const Mad& request) override {
    if (request.attribute() != kSetting) return std::nullopt;
    if (request.method() == Method::set) held_ = request.data(1);
    Mad response = request.response();
    response.set_data(held_);
    return response;
  }
  void reset() override { held_ = {}; }

 private:
  AttributeData held_{};
};

class Control : public model::CongestionControl {
 public:
  explicit Control(Imitation::StateOf state_of) : state_of_(std::move(state_of)) {}

  PortRules add_switch_port(model::Id /*link*/, PortRef port,
                            std::uint32_t /*buffer_credits*/) override {
    const unsigned backlog = number_in(state_of_({port.node, 0}));
    return backlog > 0 ? PortRules{backlog + 1, backlog + 1} : PortRules();
  }
  bool marks(model::Id /*link*/, const Departure& packet, model::Random& /*random*/) override {
    return packet.is_root;
  }

  bool limits_whole_level(PortRef /*port*/) override { return false; }
  SenderRules add_sender(const Connection& connection) override {
    senders_.push_back({number_in(state_of_(connection.from))});
    return {connection.service_level};
  }
  void notify(model::Id sender, model::Time /*now*/) override { senders_[sender].notified = true; }
  std::optional<model::Time> pause_after(model::Id sender, model::Time /*now*/,
                                         model::Time packet_time) override {
    if (!std::exchange(senders_[sender].notified, false)) return std::nullopt;
    return packet_time * senders_[sender].packets;
  }

  Throttling throttling(model::Id /*sender*/, model::Time /*now*/) override { return {}; }

 private:
  struct Sender {
    unsigned packets = 0;
    bool notified = false;
  };

  Imitation::StateOf state_of_;
  std::vector<Sender> senders_;
};

/// It also turns the standard CC off, so that the two never act together.
CcConfig config_with(double backlog, double packets) {
  return {{hands_off(kUpstreamOpenSm),
           {name_on(true), format_number(backlog)},
           {name_on(false), format_number(packets)}},
          ExpectedState{{{static_cast<std::uint8_t>(backlog)}},
                        {{static_cast<std::uint8_t>(packets)}}}};
}

CcConfig configure(const Values& values, const Basis& /*basis*/) {
  return config_with(values.at(name_on(true)).number.value(),
                     values.at(name_on(false)).number.value());
}

CcConfig configure_as(const ConfigFile& base, const Basis& /*basis*/) {
  return config_with(static_cast<double>(base.number(name_on(true))),
                     static_cast<double>(base.number(name_on(false))));
}

TuningSpace space_for(const TuningScale& /*scale*/) {
  return {.axes = {{name_on(true), listed_values({100, 150, 200, 250})},
                   {name_on(false), listed_values({2, 3, 4, 5, 6})}}};
}

/// No OpenSM knows these options, so the emulator sets the ports as one would.
Imitation::StandIn stand_in(const ConfigFile& config) {
  if (!config.find(name_on(true)) || environment_value("NO_PAUSE_STAND_IN")) return nullptr;
  return [wanted = configure_as(config, {}).expected.value()](const Node& node,
                                                              const Imitation::Exchange& exchange) {
    Mad request = Mad::request(Method::set, kSetting);
    request.set_data(wanted.of(node.is_switch())[0]);
    exchange(request);
  };
}

const Mechanism& mechanism() {
  static const Protocol protocol;
  static const Mechanism pause{
      .name = "pause",
      .label = "the pausing CC",
      .parameters = kParameters,
      .protocol = &protocol,
      .writer = {.configure = configure,
                 .configure_off = [] { return config_with(0, 0); },
                 .configure_as = configure_as,
                 .is_on = [](auto& config) { return config.number(name_on(true)) > 0; }},
      .search = {.tuning_space = space_for},
      .imitation = {.emulate = [](auto&) -> std::unique_ptr<EmulatedSettings> {
                      return std::make_unique<EmulatedPort>();
                    },
                    .stand_in = stand_in,
                    .simulate = [](auto state_of) -> std::unique_ptr<model::CongestionControl> {
                      return std::make_unique<Control>(std::move(state_of));
                    }}};
  return pause;
}

}  // namespace
}  // namespace ibccsweep::pausing

int main(int argc, char** argv) {
  ibccsweep::register_mechanism(ibccsweep::pausing::mechanism());
  return ibccsweep::run_program(argc, argv);
}
