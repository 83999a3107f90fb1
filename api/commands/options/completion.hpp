// springtide --complete WORD...: what a shell may offer for the last word. It reads the parser's
// own options, so the scripts in packaging/completion hold no list.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>

namespace springtide::commands {

// A line for each, with its help after a tab. With none, the shell offers files.
inline std::string completions(CLI::App& app, const std::vector<std::string>& words) {
    const std::string last = words.empty() ? "" : words.back();
    std::string lines;
    const auto offer = [&](const std::string& word, const std::string& help) {
        if (word.starts_with(last)) lines += fmt::format("{}\t{}\n", word, help);
    };
    CLI::App* command = &app;
    for (CLI::App* one : app.get_subcommands({})) {
        if (words.size() <= 1) offer(one->get_name(), one->get_description());
        if (words.size() > 1 && one->get_name() == words.front()) command = one;
    }

    // The value of an option follows it, or its equals sign.
    const std::size_t equals = last.starts_with("--") ? last.find('=') : std::string::npos;
    const bool joined = equals != std::string::npos;
    const std::string before = words.size() > 1 ? words[words.size() - 2] : "";
    const std::string name = joined ? last.substr(0, equals) : before;
    const CLI::Option* option =
        name.starts_with('-') ? command->get_option_no_throw(name) : nullptr;
    if (option != nullptr && option->get_items_expected_max() > 0) {
        // Choices are written a|b in its type, or {a,b} by a validator. Capitals stand for a value.
        std::string type = option->get_type_name();
        if (const std::size_t brace = type.find('{'); brace != std::string::npos) {
            type = type.substr(brace + 1, type.find('}') - brace - 1);
            std::replace(type.begin(), type.end(), ',', '|');
        }
        if (type.find('|') == std::string::npos) return "";
        std::istringstream choices(type);
        for (std::string choice; std::getline(choices, choice, '|');) {
            if (std::isupper(static_cast<unsigned char>(choice[0])) == 0)
                offer(joined ? fmt::format("{}={}", name, choice) : choice, "");
        }
        return lines;
    }

    if (!last.starts_with('-')) return lines;
    for (const CLI::Option* one : command->get_options()) {
        for (const std::string& word : one->get_lnames())
            offer(fmt::format("--{}", word), one->get_description());
    }
    return lines;
}

}  // namespace springtide::commands
