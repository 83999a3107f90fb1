#include "engine/image/pass_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.hpp"
#include "engine/image/pass_definition.hpp"
#include "engine/io/text/fields.hpp"
#include "engine/io/text/suggest.hpp"

namespace springtide {
namespace {

// A comma ends a setting only if another `key=` follows it, so a file's name may hold commas.
std::size_t end_of_setting(std::string_view rest) {
    for (std::size_t comma = rest.find(','); comma != std::string_view::npos;
         comma = rest.find(',', comma + 1)) {
        const std::size_t after =
            rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz_- ", comma + 1);
        if (after != std::string_view::npos && rest[after] == '=') return comma;
    }
    return rest.size();
}

}  // namespace

PassRequest parse_pass(std::string_view text) {
    const Words& names = pass_names();
    const std::size_t colon = std::min(text.find(':'), text.size());
    PassRequest request{std::string(text), std::string(trimmed(text.substr(0, colon))), {}};
    if (request.name == "gray") request.name = "grey";
    if (request.name == "colourmap") request.name = "colormap";
    if (std::find(names.begin(), names.end(), request.name) == names.end()) {
        throw InputError(fmt::format("There is no pass named \"{}\".{}", request.name,
                                     suggest(request.name, names)));
    }
    for (std::size_t at = colon + 1; at < text.size();) {
        const std::string_view setting = text.substr(at, end_of_setting(text.substr(at)));
        at += setting.size() + 1;
        const std::size_t equals = setting.find('=');
        if (equals == std::string_view::npos) {
            throw InputError(request.text,
                             fmt::format("\"{}\" is not of the form key=value.", setting));
        }
        const std::string key(trimmed(setting.substr(0, equals)));
        if (!request.settings.emplace(key, trimmed(setting.substr(equals + 1))).second)
            throw InputError(request.text, fmt::format("{} is given twice.", key));
    }
    return request;
}

std::vector<PassRequest> parse_passes(const std::vector<std::string>& texts) {
    std::vector<PassRequest> requests(texts.size());
    std::transform(texts.begin(), texts.end(), requests.begin(), parse_pass);
    return requests;
}

void PassRequest::allow(const std::vector<std::string_view>& keys) const {
    for (const auto& [key, value] : settings) {
        if (keys.empty()) throw InputError(text, fmt::format("{} has no settings.", name));
        if (std::find(keys.begin(), keys.end(), key) == keys.end())
            throw InputError(text, fmt::format("unknown key \"{}\".{}", key, suggest(key, keys)));
    }
}

std::optional<std::string> PassRequest::word(std::string_view key) const {
    const auto found = settings.find(key);
    if (found == settings.end()) return {};
    return found->second;
}

std::string PassRequest::file(std::string_view key) const {
    std::string path = word(key).value_or("");
    if (path.empty())
        throw InputError(text, fmt::format("it needs a file, as in {}:{}=FILE.", name, key));
    return path;
}

std::optional<double> PassRequest::number(std::string_view key, double least, double most) const {
    const std::optional<std::string> given = word(key);
    if (!given) return {};
    const double value = parse_number(*given).value_or(NAN);
    if (value >= least && value <= most) return value;
    throw InputError(text, fmt::format("{} needs a number from {:g} to {:g}, not \"{}\".", key,
                                       least, most, *given));
}

std::optional<int> PassRequest::whole(std::string_view key, int least, int most) const {
    const std::optional<double> value = number(key, least, most);
    if (!value) return {};
    if (*value != std::floor(*value))
        throw InputError(text, fmt::format("{} needs a whole number, not {:g}.", key, *value));
    return int(*value);
}

std::optional<std::size_t> PassRequest::choice(std::string_view key,
                                               const std::vector<std::string_view>& choices) const {
    const std::optional<std::string> given = word(key);
    if (!given) return {};
    const auto found = std::find(choices.begin(), choices.end(), *given);
    if (found != choices.end()) return std::size_t(found - choices.begin());
    throw InputError(text,
                     fmt::format("unknown {} \"{}\".{}", key, *given, suggest(*given, choices)));
}

}  // namespace springtide
