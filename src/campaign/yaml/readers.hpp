#pragma once

#include <string>

#include "campaign/campaign.hpp"
#include "campaign/yaml/site_reader.hpp"

// The readers of the parts of a campaign. The loader calls them in about this order. A `site` in
// YAML is a null value if the campaign has none.

namespace ibccsweep {

/// Sets the dialect of the site's OpenSM and, unless the campaign has one already, the mechanism.
/// The site and the base file must have been read.
void read_mechanism(const Yaml& root, const Yaml& site, bool on_emulator, Campaign& campaign);

/// Reads the policy that `subnet_manager.base_policy` or else the base file names, if the mechanism
/// starts from one. Throws InputError if the fabric runs under one that cannot be read, unless it
/// `may_be_missing`.
void read_base_policy(const Yaml& site, bool may_be_missing, Campaign& campaign);

/// Throws InputError unless the campaign's OpenSM has `option`.
void require_option(std::string_view option, const Campaign& campaign);

/// The names that the workloads, the launcher and the traffic program use.
std::set<std::string> placeholders_in_traffic(const Yaml& root, const Yaml& site);

/// Throws InputError if OpenSM would never see, or never read, an option or file of the campaign's.
void check_options_apply(const Campaign& campaign);

/// Reads `settings`, `sweep`, `together` and `where`. Parameters that they leave out come from
/// `campaign.sweep.base` if that has CC on, or else take their defaults.
void read_sweep(const Yaml& root, Campaign& campaign);

/// Reads a value of `cct`, adds its table to `tables`, and returns its name.
std::string read_table(const Yaml& yaml, TableSet& tables);

/// Reads `subnet_manager.files` and the templates that it names. The sweep must have been read.
/// A site `on_its_own` may use variables that only its campaigns define.
void read_files(const Yaml& files, bool on_its_own, Campaign& campaign);

/// `placeholders` are the names that its commands may use. `site` may be null.
Workload read_workload(const Yaml& yaml, const Strings& placeholders, const Site* site);

Arguments read_arguments(const Yaml& yaml, const Strings& placeholders);
/// The key of an entry of `env`.
std::string variable_name(const Yaml& entry);

/// The keys of a workload that has `flows` or `pattern`. Its `hosts` and times must have been read.
void read_traffic(const Yaml& yaml, const Strings& placeholders, const Site* site,
                  Workload& workload);

/// Hosts that the site must list, if it lists any.
Strings read_known_hosts(const Yaml& yaml, const Site* site);

/// The keys of `fabric` that are for the packet model: `simulate`, `model` and `routes`. Its kind
/// and topology must have been read.
void read_model(const Yaml& yaml, Site::Fabric& fabric);

/// `model`, changed by the keys `simulate` and `model` of a fabric or a workload.
Assumptions read_assumptions(const Yaml& yaml, Assumptions model);

/// Reads which trials to run and how to judge them: `repeats`, `baselines`, `search`, `objective`
/// and `expect`. The workloads must have been read.
void read_goals(const Yaml& root, Campaign& campaign);

/// Fills `campaign.definition` and `campaign.places`.
///
/// Most of it is the files' own keys, flattened. A key that a later release adds is thus covered
/// from the start, and its default does not make an older run look changed.
void define(const Yaml& root, const Yaml& site, Campaign& campaign);

}  // namespace ibccsweep
