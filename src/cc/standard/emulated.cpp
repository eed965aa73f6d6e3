#include <map>

#include "cc/standard/attributes.hpp"
#include "cc/standard/parts.hpp"

namespace ibccsweep::standard {
namespace {

class StandardPort : public EmulatedSettings {
 public:
  explicit StandardPort(const Node& node)
      : is_switch_(node.is_switch()), port_count_(static_cast<unsigned>(node.ports.size() - 1)) {
    if (!is_switch_) table_.entries.resize(CongestionTable::kMaxEntries);
  }

  std::optional<Mad> answer(const Mad& request) override {
    const Attribute asked = request.attribute();
    if (asked == attribute::kCongestionInfo) return answer_info(request);
    if (is_switch_ && asked == attribute::kSwitchSetting) return answer_switch_setting(request);
    if (is_switch_ && asked == attribute::kSwitchPortSetting) return answer_port_setting(request);
    if (!is_switch_ && asked == attribute::kAdapterSetting) return answer_adapter_setting(request);
    if (!is_switch_ && asked == attribute::kTable) return answer_table(request);
    return std::nullopt;
  }

  void reset() override {
    switch_setting_ = {};
    adapter_setting_ = {};
    table_ = {0, std::vector<TableEntry>(table_.entries.size())};
    port_blocks_.clear();
  }

  bool obey(std::string_view verb, const Argument& argument) override {
    if (verb == "capacity") {
      table_.entries.resize(argument("the number of blocks", 0xff) * StoredTable::kBlockEntries);
    } else if (verb == "short-masks") {
      short_masks_ = true;
    } else if (verb == "no-starvation") {
      credit_starvation_ = false;
    } else {
      return false;
    }
    return true;
  }

 private:
  static bool is_set(const Mad& request) { return request.method() == Method::set; }

  template <typename... Data>
  static Mad response_with(const Mad& request, const Data&... data) {
    Mad response = request.response();
    encode(response, data...);
    return response;
  }

  [[nodiscard]] Mad answer_info(const Mad& request) const {
    if (is_set(request)) return request.response(Mad::kUnsupported);
    return response_with(request, CongestionInfo{credit_starvation_, table_.blocks()});
  }

  // OpenSM caches the answer to a Set, map and all, to skip sending the same again. So the next two
  // answer a Set with its own map.

  Mad answer_switch_setting(const Mad& request) {
    const unsigned map = is_set(request) ? decode_switch_map(request) : switch_field::kAll;
    if (is_set(request)) {
      SwitchSetting next = switch_setting_;
      next.update(decode_switch_setting(request), map);
      if (!credit_starvation_ && next.uses_credit_starvation()) {
        return request.response(Mad::kInvalidValue);
      }
      switch_setting_ = short_masks_ ? next.for_ports_up_to(port_count_) : next;
    }
    return response_with(request, switch_setting_, map);
  }

  Mad answer_adapter_setting(const Mad& request) {
    const unsigned map = is_set(request) ? decode_level_map(request) : kAllLevels;
    if (is_set(request)) adapter_setting_.update(decode_adapter_setting(request), map);
    return response_with(request, adapter_setting_, map);
  }

  Mad answer_table(const Mad& request) {
    const bool limit_fits = !is_set(request) || request.get(Mad::kData, 2) < table_.entries.size();
    if (request.modifier() >= table_.blocks() || !limit_fits) {
      return request.response(Mad::kInvalidValue);
    }
    if (is_set(request)) table_.decode(request);
    Mad response = request.response();
    table_.encode(response, request.modifier());
    return response;
  }

  /// Four bytes for each of 48 ports. They are stored as they come, and nothing acts on them.
  Mad answer_port_setting(const Mad& request) {
    constexpr unsigned kPortBlocks = 6;
    if (request.modifier() >= kPortBlocks) return request.response(Mad::kInvalidValue);
    if (is_set(request)) port_blocks_[request.modifier()] = request.data();
    Mad response = request.response();
    response.set_data(port_blocks_[request.modifier()]);
    return response;
  }

  bool is_switch_;
  unsigned port_count_;
  bool short_masks_ = false;
  bool credit_starvation_ = is_switch_;
  SwitchSetting switch_setting_;
  AdapterSetting adapter_setting_;
  StoredTable table_;
  std::map<unsigned, AttributeData> port_blocks_;
};

}  // namespace

std::unique_ptr<EmulatedSettings> emulated_port(const Node& node) {
  return std::make_unique<StandardPort>(node);
}

}  // namespace ibccsweep::standard
