#include "cc/dcqcn/attributes.hpp"
#include "cc/dcqcn/parts.hpp"

namespace ibccsweep::dcqcn {
namespace {

class DcqcnPort : public EmulatedSettings {
 public:
  explicit DcqcnPort(const Node& node)
      : is_switch_(node.is_switch()), port_count_(node.ports.size() - 1) {}

  std::optional<Mad> answer(const Mad& request) override {
    Mad response = request.response();
    if (!is_present_) return std::nullopt;
    if (request.attribute() == kCapabilities && request.method() == Method::get) {
      response.set_data(capabilities_.encode());
      return response;
    }
    const auto holder = holder_of(request.attribute());
    if (!holder || is_on_switch(*holder) != is_switch_ || !capabilities_.has_dcqcn) {
      return std::nullopt;
    }
    const unsigned port = request.modifier();
    const bool is_valid = *holder >= Holder::profiles
                              ? port >= 1 && port <= port_count_ && takes_port_numbers_
                              : port == 0;
    if (!is_valid) return request.response(Mad::kInvalidValue);

    AttributeData& held = held_[{*holder, port}];
    if (request.method() == Method::set) held = request.data(part_of(*holder).size);
    if (*holder == Holder::profiles && rounds_sizes_) encode({}, *holder, held, true);
    response.set_data(held);
    return response;
  }

  void reset() override { held_.clear(); }

  bool obey(std::string_view verb, const Argument& /*argument*/) override {
    if (verb == "no-dcqcn") {
      is_present_ = false;
    } else if (verb == "ppcc-only") {
      capabilities_ = {.has_dcqcn = false, .has_ppcc = true};
    } else if (verb == "other-modifiers") {
      takes_port_numbers_ = false;
    } else if (verb == "kilobyte-sizes") {
      rounds_sizes_ = true;
    } else if (verb == "byte-sizes") {
      capabilities_.takes_kilobytes = false;
    } else {
      return false;
    }
    return true;
  }

 private:
  bool is_switch_;
  std::size_t port_count_;
  Capabilities capabilities_;
  bool is_present_ = true;
  bool takes_port_numbers_ = true;
  bool rounds_sizes_ = false;
  std::map<std::pair<Holder, unsigned>, AttributeData> held_;  ///< by modifier; all VLs are alike
};

}  // namespace

std::unique_ptr<EmulatedSettings> emulated_port(const Node& node) {
  return std::make_unique<DcqcnPort>(node);
}

Imitation::StandIn setter_of(Settings settings) {
  return [settings = std::move(settings)](const Node& node, const Imitation::Exchange& exchange) {
    const std::size_t parts = 1 + (2 * (node.is_switch() ? node.ports.size() - 1 : 1));
    for (std::size_t index = 0; index < parts; ++index) {
      const Holder holder = holder_at(node.is_switch(), index);
      const auto part = part_of(holder, static_cast<unsigned>((index + 1) / 2));
      const auto held = exchange(Mad::request(Method::get, part.attribute, part.modifier));
      if (!held || held->status() != 0) continue;
      AttributeData data = held->data();
      encode(settings, holder, data);
      if (data == held->data()) continue;
      Mad request = Mad::request(Method::set, part.attribute, part.modifier);
      request.set_data(data);
      (void)exchange(request);
    }
  };
}

}  // namespace ibccsweep::dcqcn
