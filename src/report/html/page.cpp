#include "report/html/page.hpp"

#include "report/html/page_details.hpp"
#include "support/assets/assets.hpp"
#include "support/log.hpp"
#include "support/template.hpp"

namespace ibccsweep {
namespace {

std::string scripts() {
  std::string text;
  for (const auto name :
       words("common trials closeness address charts heat_map sql_values shorthand filter table "
             "traces config point summary events timeline main")) {
    text += assets().at(fmt::format("templates/report/{}.js", name));
  }
  return text;
}

}  // namespace

Path report_of_trials(const Path& directory) {
  return directory / (exists(directory / kRequestFile) || exists(directory / kRecommendationFile)
                          ? "trials.html"
                          : kReportFile);
}

void write_report(const Results& results, const Path& directory) {
  // All foreign text is in the data. Each `<` there is escaped, so it cannot end the script
  // element.
  const Values parts{
      {"style", Value::word(std::string(assets().at("templates/report/page.css")))},
      {"library", Value::word(std::string(assets().at("chart.js")))},
      {"scripts", Value::word(scripts())},
      {"data", Value::word(replace_all(dump(page_data(results, directory), -1), "<", "\\u003c"))}};
  const Template page(assets().at("templates/report/page.html"),
                      {"style", "library", "scripts", "data"});
  replace_file(report_of_trials(directory),
               page.render([&](const std::string& name) { return find_in(parts, name); }));
}

void write_report_or_warn(const Results& results, const Path& directory) {
  try {
    write_report(results, directory);
    log::info("wrote {}", report_of_trials(directory).string());
  } catch (const std::runtime_error& error) {
    log::warning(
        "no report was written: {}; the results are stored, and `ibccsweep report` tries again",
        error.what());
  }
}

}  // namespace ibccsweep
