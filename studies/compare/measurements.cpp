#include "studies/compare/measurements.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "engine/base/errors.hpp"
#include "engine/io/csv/csv_file.hpp"
#include "engine/io/csv/units.hpp"

namespace springtide {
namespace {

class Reader {
  public:
    Reader(const std::string& file, const std::vector<Channel>& channels, const Pairing& pairing)
        : file_(file), table_(file), channels_(channels), pairing_(pairing) {
        for (std::size_t k = 0; k < table_.width(); ++k) headings_.push_back(table_.heading(k));
    }

    Measurements read() {
        const std::size_t by = pairing_.by ? column_named(*pairing_.by) : find_places();
        read_scales();
        pair_as_told();
        pair_by_name(by);
        std::erase_if(pairs_, [&](const auto& pair) { return !pairing_.chosen[pair.second]; });
        if (pairs_.empty()) refuse_for_no_match();

        std::vector<std::size_t> columns{by};
        for (const auto& pair : pairs_) columns.push_back(pair.first);
        std::vector<std::vector<double>> values = table_.read(columns).values;
        if (values[0].empty()) throw InputError(file_, "the table has a header and no rows.");
        found_.by = label_of(by);
        found_.places = converted(std::move(values[0]), by, pairing_.axis ? "m" : "s");
        for (std::size_t k = 1; k < columns.size(); ++k) {
            const std::size_t channel = pairs_.at(columns[k]);
            found_.columns.push_back(
                {label_of(columns[k]), channel,
                 converted(std::move(values[k]), columns[k], channels_[channel].units)});
            const std::vector<double>& read = found_.columns.back().values;
            std::size_t missing = 0;
            for (std::size_t row = 0; row < read.size(); ++row)
                missing += std::size_t(std::isnan(read[row] + found_.places[row]));
            if (missing > 0) {
                found_.warnings.push_back(
                    fmt::format("{} of {} rows lack a number for {:?} and are left out.", missing,
                                read.size(), label_of(columns[k])));
            }
        }
        return std::move(found_);
    }

  private:
    [[nodiscard]] std::string_view text_of(std::size_t column) const {
        return column < table_.headings().size() ? std::string_view(table_.headings()[column]) : "";
    }

    [[nodiscard]] std::string label_of(std::size_t column) const {
        return text_of(column).empty() ? std::to_string(column + 1) : std::string(text_of(column));
    }

    // The unit may be left off.
    [[nodiscard]] std::size_t column_named(std::string_view name) const {
        const std::optional<std::size_t> found = table_.find(name);
        return found ? *found : table_.column(name);
    }

    [[nodiscard]] std::size_t find_places() const {
        const auto first = [&](auto fits) {
            return std::size_t(std::find_if(headings_.begin(), headings_.end(), fits) -
                               headings_.begin());
        };
        const std::string axis(1, pairing_.axis.value_or(' '));
        for (const std::string_view name :
             pairing_.axis ? Words{axis} : Words{"time", "t", "seconds"}) {
            const std::size_t column =
                first([&](Heading it) { return same_ignoring_case(it.name, name); });
            if (column < headings_.size()) return column;
        }
        if (table_.headings().empty() && pairing_.columns.empty()) {
            throw InputError(file_,
                             "the table has no header. Add one, or number the columns, as in --by "
                             "1 --column 2=NAME.");
        }
        if (table_.headings().empty()) return 0;
        const std::size_t column = first([&](Heading it) {
            if (pairing_.axis) return !it.name.empty();
            const Unit* unit = find_unit(it.unit);
            return contains_ignoring_case(it.name, "time") ||
                   (unit != nullptr && unit->base == "s");
        });
        if (column < headings_.size()) return column;
        throw InputError(
            file_,
            fmt::format("none of its columns ({}) is called time. Name that column with --by, "
                        "or for a profile give --along and --at.",
                        fmt::join(table_.headings(), ", ")));
    }

    // The column of "COLUMN=VALUE", and the value.
    [[nodiscard]] std::pair<std::size_t, std::string_view> assignment(const char* option,
                                                                      std::string_view text,
                                                                      const char* value) const {
        const std::size_t equals = text.rfind('=');
        if (equals == std::string_view::npos || equals == 0)
            throw InputError(fmt::format("{} {}", option, text),
                             fmt::format("it needs the form COLUMN={}.", value));
        return {column_named(trimmed(text.substr(0, equals))), trimmed(text.substr(equals + 1))};
    }

    void read_scales() {
        for (const std::string& text : pairing_.scales) {
            const auto [column, number] = assignment("--scale", text, "FACTOR");
            scales_[column] = parse_number(number).value_or(0);
            if (!std::isnormal(scales_[column]))
                throw InputError(fmt::format("--scale {}", text),
                                 "the factor must be a number other than 0.");
        }
    }

    void pair_as_told() {
        for (const std::string& text : pairing_.columns) {
            const auto [column, name] = assignment("--column", text, "PROBE");
            const std::optional<std::size_t> channel = find_channel(channels_, name);
            if (!channel) {
                throw InputError(
                    fmt::format("--column {}", text),
                    fmt::format("the run has no {:?}.{}", name, suggest_channel(channels_, name)));
            }
            if (!pairs_.emplace(column, *channel).second)
                throw InputError(fmt::format("--column {}", text), "that column is paired twice.");
        }
    }

    void pair_by_name(std::size_t by) {
        const std::map<std::size_t, std::size_t> told = pairs_;
        std::map<std::size_t, std::size_t> column_of;  // each channel
        for (std::size_t column = 0; column < headings_.size(); ++column) {
            if (column == by || told.contains(column) || text_of(column).empty()) continue;
            // What looks like a unit may be part of the name, as in "load (x)".
            std::optional<std::size_t> channel = find_channel(channels_, text_of(column));
            if (channel) headings_[column] = {text_of(column), table_.unit_under(column)};
            if (!channel) channel = find_channel(channels_, headings_[column].name);
            if (!channel) {
                found_.unmatched.push_back(label_of(column));
                continue;
            }
            const auto takes_it = [&](const auto& pair) { return pair.second == *channel; };
            if (!pairing_.chosen[*channel] || std::any_of(told.begin(), told.end(), takes_it))
                continue;
            if (!column_of.emplace(*channel, column).second) {
                throw InputError(
                    file_,
                    fmt::format(
                        "columns {0} and {1} both match {2:?}. Choose one, as in --column {0}={2}.",
                        column_of[*channel] + 1, column + 1, channels_[*channel].name));
            }
            pairs_[column] = *channel;
        }
    }

    [[noreturn]] void refuse_for_no_match() const {
        std::vector<std::string> names;
        for (std::size_t k = 0; k < channels_.size(); ++k) {
            if (pairing_.chosen[k] && (pairing_.axis || !channels_[k].is_magnitude()))
                names.push_back(channels_[k].name);
        }
        std::string hint;
        for (const std::string& heading : found_.unmatched) {
            hint += fmt::format("\nColumn {:?} matches nothing in the run.{}", heading,
                                guess_channel(channels_, split_heading(heading).name));
        }
        throw InputError(
            file_,
            fmt::format(
                "no column matches any of {}. Rename one, or pair it with --column COLUMN=NAME.{}",
                fmt::join(names, ", "), hint));
    }

    std::vector<double> converted(std::vector<double> values, std::size_t column,
                                  std::string_view wanted) {
        const double factor =
            scales_.contains(column) ? scales_[column] : factor_of(column, wanted);
        for (double& value : values) value *= factor;
        return values;
    }

    double factor_of(std::size_t column, std::string_view wanted) {
        const std::string_view name = headings_[column].unit;
        if (name.empty()) return 1;
        const Unit* unit = find_unit(name);
        const std::string cure = fmt::format("--scale {}=FACTOR converts it.", column + 1);
        if (unit == nullptr) {
            found_.warnings.push_back(
                fmt::format("{:?} is not a known unit, so column {:?} is taken to be in {}. {}",
                            name, label_of(column), wanted, cure));
            return 1;
        }
        if (unit->base == wanted) return unit->factor;
        throw InputError(file_,
                         fmt::format("column {:?} is in {}, and the run's values are in {}. {}",
                                     label_of(column), name, wanted, cure));
    }

    const std::string& file_;
    CsvFile table_;
    const std::vector<Channel>& channels_;
    const Pairing& pairing_;
    std::vector<Heading> headings_;             // of each column
    std::map<std::size_t, std::size_t> pairs_;  // from column to channel
    std::map<std::size_t, double> scales_;      // by column
    Measurements found_;
};

}  // namespace

Measurements read_measurements(const std::string& file, const std::vector<Channel>& channels,
                               const Pairing& pairing) {
    return Reader(file, channels, pairing).read();
}

}  // namespace springtide
