#include "studies/fit/journal.hpp"

#include <fmt/ranges.h>

#include "engine/base/errors.hpp"
#include "engine/io/text/fields.hpp"
#include "engine/io/text/markup.hpp"
#include "engine/io/text/text_file.hpp"

namespace springtide::fitting {
namespace {

constexpr std::size_t longest_journal = 2'000'000'000;  // bytes
constexpr std::string_view journal_mark = "# springtide fit, format 1, ";

}  // namespace

Journal::Journal(std::filesystem::path path, const Problem& problem, Precision precision)
    : path_(std::move(path)),
      parameters_(problem.definition().parameters.size()),
      constraints_(problem.goals().owners().size()),
      precision_(fmt::format("{}{} precision, ", journal_mark, name_of(precision))),
      title_(fmt::format("{}problem {:08x}, population ", precision_, problem.fingerprint())) {
    for (const Parameter& parameter : problem.definition().parameters)
        header_.append(parameter.name).push_back(',');
    header_ += "objective";
    for (std::size_t k = 0; k < constraints_; ++k) header_ += fmt::format(",gap_{}", k + 1);
    header_ += ",failure";
}

void Journal::read() {
    const std::string name = path_.string();
    const std::string text = read_own_text_file(path_, longest_journal);
    if (!text.starts_with(journal_mark))
        throw InputError(name, "it cannot be resumed, for it is not the record of a fit.");
    if (!text.starts_with(precision_)) {
        throw InputError(name,
                         "it cannot be resumed in another precision. Give the --precision that its "
                         "first line names, or use --overwrite to start again.");
    }
    if (!text.starts_with(title_)) {
        throw InputError(
            name,
            "it cannot be resumed, for the scene, the data, the parameters' keys or an "
            "expression has changed. Undo that, name another output, or use --overwrite to start "
            "again.");
    }
    const std::string_view rest = std::string_view(text).substr(title_.size());
    const double size =
        parse_number(trimmed(rest.substr(0, rest.find_first_of("\r\n")))).value_or(0);
    if (!(size >= 4 && size <= 4096)) throw InputError(name + ":1", "the population is damaged.");
    population = std::size_t(size);

    RowReader reader(text, ',', name);
    for (reader.next(); reader.next();) {
        const std::vector<std::string>& fields = reader.fields();
        const auto numbers = [&](std::size_t first, std::size_t count) {
            Numbers found(count, NAN);
            for (std::size_t k = 0; k < count; ++k) {
                if (first + k < fields.size())
                    found[k] = parse_number(fields[first + k]).value_or(NAN);
                if (!std::isfinite(found[k]))
                    throw InputError(reader.place(),
                                     fmt::format("column {} needs a number.", first + k + 1));
            }
            return found;
        };
        const bool failed = fields.size() == parameters_ + constraints_ + 2;
        add(numbers(0, parameters_),
            failed ? Outcome{.failure = fields.back()}
                   : Outcome{numbers(parameters_, 1)[0], numbers(parameters_ + 1, constraints_)});
    }
}

void Journal::write() const {
    write_text_file(path_, fmt::format("{}{}\n{}\n{}", title_, population, header_, rows_));
}

const Outcome* Journal::find(const Numbers& values) const {
    const auto found = outcomes_.find(values);
    return found == outcomes_.end() ? nullptr : &found->second;
}

void Journal::add(const Numbers& values, const Outcome& outcome) {
    if (!outcomes_.emplace(values, outcome).second) return;
    rows_ += fmt::format("{},", fmt::join(values, ","));
    if (outcome.failed()) {
        rows_ +=
            fmt::format("{}{}\n", std::string(constraints_ + 1, ','), csv_field(outcome.failure));
        return;
    }
    rows_ += fmt::format("{},", outcome.objective);
    for (const double gap : outcome.gaps) rows_ += fmt::format("{},", gap);
    rows_.push_back('\n');
}

}  // namespace springtide::fitting
