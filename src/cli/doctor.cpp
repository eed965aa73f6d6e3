#include "operate/doctor.hpp"

#include <algorithm>

#include "cli/subcommand.hpp"
#include "report/export/json_views.hpp"
#include "report/table.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int check_site(const Invocation& invocation) {
  const Findings findings = examine(load_campaign_or_site(invocation.campaign_files("SITE")));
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
           json_switch()},
          check_site};
}

}  // namespace ibccsweep
