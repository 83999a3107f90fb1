// Runs one command, and turns its end into an exit status.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>

#include "cli/commands.hpp"
#include "engine/io/file_roles.hpp"
#include "engine/model/errors.hpp"

namespace springtide::cli {
namespace {

// As a shell would read it back.
std::string quoted(const std::string& word) {
    const auto plain = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("-_./=+,:").find(char(c)) != std::string_view::npos;
    };
    if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return word;
    std::string text(1, '\'');
    for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return text + "'";
}

Report failure(const std::string& message, int exit_status) {
    say(message);
    return {"", {{"error", message}}, exit_status};
}

Report dispatch(int count, char** words, Options& options) {
    try {
        if (const Command command = parse_command_line(count, words, options))
            return command(options);
        options.json = false;
        return {};
    } catch (const InputError& error) {
        return failure(error.what(), 2);
    } catch (const std::bad_alloc&) {
        return failure("Out of memory. For a scene, use a larger spacing or a smaller domain.", 1);
    } catch (const std::exception& error) {
        return failure(error.what(), 1);
    }
}

}  // namespace
}  // namespace springtide::cli

// NOLINTNEXTLINE(bugprone-exception-escape): nothing is left to report to if printing fails.
int main(int count, char** words) {
    namespace cli = springtide::cli;
    springtide::watch_file_roles();
    cli::Options options;
    options.command_line = "springtide";
    for (int k = 1; k < count; ++k) {
        options.command_line.append(1, ' ').append(cli::quoted(words[k]));
        // Known before parsing, so that a usage error is reported in JSON too.
        options.json |= std::string_view(words[k]) == "--json";
    }
    const cli::Report report = cli::dispatch(count, words, options);
    const std::string text =
        options.json ? report.json.dump(2, ' ', false, cli::Json::error_handler_t::replace) + "\n"
                     : report.text;
    if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
        return report.exit_status;
    cli::say(fmt::format("Cannot write to standard output: {}.", std::strerror(errno)));
    return std::max(report.exit_status, 1);
}
