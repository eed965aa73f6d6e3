#include "operate/doctor.hpp"

#include <algorithm>

#include "cli/subcommand.hpp"
#include "report/export/exports.hpp"
#include "report/table.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int check_site(const Invocation& invocation) {
  const Campaign campaign = load_campaign_or_site(invocation.campaign_files("SITE"));
  if (const auto file = invocation.find("--probe")) {
    if (std::filesystem::exists(*file)) {
      throw InputError("{} is in the way; give --probe another name", *file);
    }
    write_file(*file, probe_fabric(campaign));
  }
  const Findings findings = examine(campaign);
  Table table{{"check", "status", "detail"}};
  for (const auto& [check, verdict, text] : findings) {
    table.rows.push_back(
        {Value::word(check), Value::word(std::string(kVerdicts[verdict])), Value::word(text)});
  }
  print(invocation.has("--json") ? to_json(table) : to_text(table));
  return std::ranges::count(findings, Verdict::failure, &Finding::verdict) == 0 ? 0 : 1;
}

}  // namespace

Subcommand doctor_command() {
  return {"doctor",
          "Check a site's switches, subnet manager, launcher, hosts and flows; changes no setting",
          "doctor site.yaml",
          {{.name = "SITE",
            .help = "The site file; or a campaign, to check its workloads too",
            .required = true},
           site_option(),
           {"--probe", "Also write what the ports answer, without keys or names, for a bug report",
            "FILE"},
           json_switch()},
          check_site};
}

}  // namespace ibccsweep
