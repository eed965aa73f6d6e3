#include "formats/options.hpp"

#include <array>
#include <map>

#include "support/error.hpp"
#include "support/value.hpp"

namespace ibccsweep {
namespace {

using Syntax = OptionType::Kind;

struct Group {
  OptionType type;
  std::string_view names;
};

// Those of upstream 3.3.23, and from the header of NVIDIA's those for CC and adaptive routing.
constexpr auto kGroups = std::to_array<Group>({
    {{Syntax::flag},
     "accum_log_file allow_both_pkeys avoid_throttled_links babbling_port_policy "
     "connect_roots consolidate_ipv6_snm_req daemon disable_multicast "
     "do_mesh_analysis drop_event_subscriptions enable_quirks exit_on_fatal force_heavy_sweep "
     "force_log_flush fsync_high_avail_files guid_routing_order_no_scatter honor_guid2lid_file "
     "ignore_other_sm ipoib_mcgroup_creation_validation keep_pkey_indexes lmc_esp0 m_key_lookup "
     "mcgroup_join_validation no_clients_rereg no_partition_enforcement "
     "perfmgr perfmgr_ignore_cas perfmgr_log_errors perfmgr_query_cpi perfmgr_redir "
     "perfmgr_rm_nodes perfmgr_xmit_wait_log port_profile_switch_nodes port_shifting qos "
     "quasi_ftree_indexing reassign_lids sa_db_dump single_thread sm_inactive "
     "suppress_sl2vl_mad_status_errors sweep_on_trap use_mfttop use_optimized_slvl "
     "use_original_extended_sa_rates_only use_ucast_cache"},
    {{Syntax::text},
     "cn_guid_file console dimn_ports_file dump_files_dir event_db_dump_file event_plugin_name "
     "event_plugin_options guid_routing_order_file hop_weights_file ids_guid_file io_guid_file "
     "lfts_file lid_matrix_dump_file log_file log_prefix node_name_map_name part_enforce "
     "partition_config_file per_module_logging_file port_prof_ignore_file "
     "port_search_ordering_file prefix_routes_file qos_ca_sl2vl qos_ca_vlarb_high "
     "qos_ca_vlarb_low qos_policy_file qos_rtr_sl2vl qos_rtr_vlarb_high qos_rtr_vlarb_low "
     "qos_sl2vl qos_sw0_sl2vl qos_sw0_vlarb_high qos_sw0_vlarb_low qos_swe_sl2vl "
     "qos_swe_vlarb_high qos_swe_vlarb_low qos_vlarb_high qos_vlarb_low root_guid_file "
     "routing_engine sa_db_file torus_config"},
    {{Syntax::number, 2}, "fdr10"},
    {{Syntax::number, 3}, "m_key_protection_level"},
    {{Syntax::number, 7}, "lmc"},
    {{Syntax::number, 15}, "sm_priority sm_sl"},
    {{Syntax::number, 0xff},
     "force_link_speed force_link_speed_ext force_link_width head_of_queue_lifetime "
     "lash_start_vl leaf_head_of_queue_lifetime leaf_vl_stall_count local_phy_errors_threshold "
     "log_flags max_op_vls overrun_errors_threshold packet_life_time "
     "qos_ca_high_limit qos_high_limit qos_rtr_high_limit qos_sw0_high_limit qos_swe_high_limit "
     "sm_assigned_guid subnet_timeout vl_stall_count"},
    {{Syntax::number, 0xffff},
     "console_port m_key_lease_period max_reverse_hops perfmgr_sweep_time_s"},
    {{Syntax::number, 0xffffffff},
     "cc_max_outstanding_mads log_max_size long_transaction_timeout max_msg_fifo_timeout "
     "max_smps_timeout max_wire_smps max_wire_smps2 perfmgr_max_outstanding_queries "
     "perfmgr_xmit_wait_threshold polling_retry_number qos_ca_max_vls qos_max_vls "
     "qos_rtr_max_vls qos_sw0_max_vls qos_swe_max_vls scatter_ports sminfo_polling_timeout "
     "sweep_interval transaction_retries transaction_timeout"},
    {{Syntax::number, ~0ULL}, "cc_key guid m_key sa_key sm_key subnet_prefix"},
    {{Syntax::flag, 0, &kUpstreamOpenSm}, "congestion_control nue_include_switches"},
    {{Syntax::number, 0xff, &kUpstreamOpenSm}, "nue_max_num_vls"},
    {{Syntax::number, 2, &kNvidiaOpenSm}, "mlnx_congestion_control"},
    {{Syntax::text, 0, &kNvidiaOpenSm}, "congestion_control_policy_file ppcc_algo_dir"},
    {{Syntax::number, 0xff, &kNvidiaOpenSm}, "ar_mode ar_transport_mask shield_mode"},
    {{Syntax::number, 0xffff, &kNvidiaOpenSm}, "ar_sl_mask hbf_sl_mask"},
});

constexpr std::string_view kCcOptionsOfPort =
    "cc_sw_cong_setting_control_map cc_sw_cong_setting_victim_mask cc_sw_cong_setting_credit_mask "
    "cc_sw_cong_setting_threshold cc_sw_cong_setting_packet_size cc_sw_cong_setting_marking_rate "
    "cc_sw_cong_setting_credit_starvation_threshold "
    "cc_sw_cong_setting_credit_starvation_return_delay "
    "cc_ca_cong_setting_port_control cc_ca_cong_setting_control_map cc_cct";
constexpr std::string_view kCcOptionsOfLevel =
    "cc_ca_cong_setting_ccti_timer cc_ca_cong_setting_ccti_increase "
    "cc_ca_cong_setting_trigger_threshold cc_ca_cong_setting_ccti_min";

constexpr std::array<std::string_view, 12> kRoutingEngines{"minhop", "updn", "dnup", "file",
                                                           "ftree",  "lash", "dor",  "torus-2QoS",
                                                           "dfsssp", "sssp", "nue",  "no_fallback"};

constexpr std::string_view kNvidiaRoutingEngines =
    "ar_updn ar_ftree ar_torus ar_dor dfp dfp2 chain pqft kdor-hc";

std::map<std::string_view, OptionType>& known_options() {
  static auto options = [] {
    std::map<std::string_view, OptionType> table;
    for (const Group& group : kGroups) {
      for (const auto name : words(group.names)) table.emplace(name, group.type);
    }
    return table;
  }();
  return options;
}

void check_text(std::string_view name, std::string_view value) {
  if (value.empty()) throw InputError("{} needs a value; OpenSM writes (null) for none", name);
  if (value.find_first_of("#\n\r") != std::string_view::npos) {
    throw InputError("{} cannot hold a # or a line break: OpenSM would drop what follows", name);
  }
  if (name.size() + 1 + value.size() > kMaxConfigLine) {
    throw InputError("{} makes a line of {} characters, which OpenSM would cut after {}", name,
                     name.size() + 1 + value.size(), kMaxConfigLine);
  }
}

/// Spells the routing engines in OpenSM's letter case, because it takes no other.
std::string read_engines(std::string_view value) {
  std::string engines(value);
  if (value == "(null)") return engines;
  for (const auto engine : words(value, ", \t")) {
    const auto* known = std::ranges::find(kRoutingEngines, lower(engine), lower);
    if (known == kRoutingEngines.end()) {
      throw InputError("OpenSM has no routing engine \"{}\", and would use minhop instead{}",
                       engine,
                       did_you_mean(engine, {kRoutingEngines.begin(), kRoutingEngines.end()}));
    }
    engines.replace(engine.data() - value.data(), engine.size(), *known);
  }
  return engines;
}

}  // namespace

std::optional<OptionType> option_type(std::string_view name) {
  return find_in(known_options(), name);
}

void add_cc_option(std::string_view name, const Dialect& dialect) {
  known_options()[name] = {.only = &dialect, .is_of_added_mechanism = true};
}

bool takes_service_level(std::string_view name) {
  static const auto names = words(kCcOptionsOfLevel);
  return contains(names, name);
}

bool holds_cc_setting(std::string_view name) {
  static const auto names = words(kCcOptionsOfPort);
  return contains(names, name) || takes_service_level(name);
}

bool names_input_file(const std::string& option) {
  if (option_type(option).value_or(OptionType()).kind != OptionType::Kind::text) return false;
  if (option == "torus_config" || option == "node_name_map_name") return true;
  return option.find("_file") != std::string::npos && option != "log_file" &&
         option != "event_db_dump_file";
}

bool is_cc_option(std::string_view key) {
  const std::string_view name = split(key, ' ').front();
  return name == kUpstreamOpenSm.cc_switch || holds_cc_setting(name) ||
         option_type(name).value_or(OptionType()).is_of_added_mechanism;
}

bool is_about_cc(std::string_view key) {
  return is_cc_option(key) || contains(nvidia::kCcOptions, key);
}

Strings option_names() {
  Strings names;
  for (const auto& [name, type] : known_options()) names.emplace_back(name);
  return names;
}

std::optional<bool> to_flag(std::string_view text) {
  const std::string word = lower(trim(text));
  if (contains(words("true yes on 1"), word)) return true;
  if (contains(words("false no off 0"), word)) return false;
  return std::nullopt;
}

bool is_nvidia_value(std::string_view name, std::string_view value) {
  if (name == "fdr10") return to_number(value) == 255;
  return name == "routing_engine" && std::ranges::any_of(words(value, ", \t"), [](auto engine) {
           return contains(words(kNvidiaRoutingEngines), engine);
         });
}

std::string check_option(std::string_view name, std::string_view value, const Dialect& dialect) {
  const OptionType type = option_type(name).value_or(OptionType());
  value = trim(value);
  if (is_nvidia_value(name, value)) {
    if (dialect.has_known_options) {
      throw InputError("only NVIDIA's OpenSM takes {} {}; upstream's would use its default", name,
                       printable(value));
    }
    if (type.kind == Syntax::number) return std::string(value);
  }
  if (type.kind == Syntax::flag) {
    if (lower(value) == "true") return "TRUE";
    if (to_flag(value) == false) return "FALSE";
    throw InputError("OpenSM would read {} {} as FALSE; write TRUE or FALSE", name,
                     printable(value));
  }
  if (type.kind == Syntax::text) {
    check_text(name, value);
    // Each of NVIDIA's releases has other engines.
    if (name == "routing_engine" && dialect.has_known_options) return read_engines(value);
    if (is_nvidia_value(name, lower(value))) return replace_all(lower(value), "2qos", "2QoS");
    return std::string(value);
  }
  if (name.ends_with("_high_limit") && value == "-1") return "-1";  // "unset"
  return std::to_string(parse_integer(name, value, 0, type.max, "OpenSM would keep its default"));
}

}  // namespace ibccsweep
