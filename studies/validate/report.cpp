#include "studies/validate/report.hpp"

#include <fmt/ranges.h>

#include <cctype>

#include "engine/io/chart/charts.hpp"
#include "studies/compare/plot.hpp"

namespace springtide {
namespace {

std::string plot_of(const Check& check, const Figure& figure) {
    return plot_svg(
        {{check.name,
          fmt::format("{}error {:.2g}, limit {:.2g}; {}",
                      check.holds() ? "" : "FAILED: ", check.error, check.limit, figure.resolution),
          figure}});
}

std::string verdict_of(const std::vector<Check>& checks) {
    std::vector<std::string> failed;
    for (const Check& check : checks) {
        if (!check.holds()) failed.push_back(check.name);
    }
    if (failed.empty()) return fmt::format("Passed: {0} of {0} checks hold.", checks.size());
    return fmt::format("FAILED: {} of {} checks hold. Beyond the limit: {}.",
                       checks.size() - failed.size(), checks.size(), fmt::join(failed, "; "));
}

// "Still water in 2-D: top speed" as "still-water-in-2-d-top-speed".
std::string stem_of(const std::string& name) {
    std::string stem;
    for (const char letter : name) {
        if (const auto byte = static_cast<unsigned char>(letter); std::isalnum(byte) != 0) {
            stem.push_back(char(std::tolower(byte)));
        } else if (!stem.empty() && stem.back() != '-') {
            stem.push_back('-');
        }
    }
    return stem.substr(0, stem.find_last_not_of('-') + 1);
}

}  // namespace

std::string validation_page(const std::vector<Check>& checks, const std::string& device,
                            const std::string& command) {
    std::vector<std::vector<std::string>> rows{{"check", "error", "limit", "result"}};
    std::string plots;
    for (const Check& check : checks) {
        rows.push_back({check.name, fmt::format("{:.2e}", check.error),
                        fmt::format("{:.2e}", check.limit), check.holds() ? "ok" : "FAIL"});
        if (check.figure) plots += plot_of(check, *check.figure);
    }
    std::string body = html_text("blockquote", verdict_of(checks));
    body += html_text("p", fmt::format("Springtide " SPRINGTIDE_VERSION " on {}.", device));
    body += fmt::format("<p>{}</p>\n", html_text("code", command));
    if (!plots.empty()) body += html_text("h2", "Against known answers") + plots;
    body += html_text("h2", "Every check") + html_table(rows);
    body +=
        html_text("p",
                  "A check that names a way of summing forces, such as gather, gives the relative "
                  "L2 error against the all-pairs reference solver in double precision.");
    return html_page("Springtide validation", body);
}

std::map<std::string, std::string> plot_files(const std::vector<Check>& checks) {
    std::map<std::string, std::string> files;
    for (const Check& check : checks) {
        if (!check.figure) continue;
        const std::string stem = stem_of(check.name);
        std::string name = stem + ".svg";
        for (int k = 2; files.contains(name); ++k) name = fmt::format("{}-{}.svg", stem, k);
        files[name] = plot_of(check, *check.figure);
    }
    return files;
}

}  // namespace springtide
