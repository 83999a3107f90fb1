#include "include/springtide/commands.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <future>
#include <nlohmann/json.hpp>

#include "tests/api/support.hpp"

namespace springtide::api {
namespace {

namespace fs = std::filesystem;

class Commands : public testing::Test {
  protected:
    Commands() { fs::create_directories(folder); }
    ~Commands() override {
        std::error_code ignored;
        fs::remove_all(folder, ignored);
    }

    const fs::path folder =
        fs::temp_directory_path() / fmt::format("springtide-commands-{}", getpid());
    RunOptions options{.device = {.backend = "cpu", .deterministic = true}, .until = 0.1};
};

TEST_F(Commands, ARunThatIsStoppedResumesToTheBitsOfAWholeOne) {
    const api::Run whole = run_scene(small_dam(), folder / "whole.h5", options);
    EXPECT_EQ(whole.attributes().at("status"), "finished");

    std::atomic<bool> stop = false;
    const Monitor monitor{
        .progress = [&](double /*share*/, std::string_view /*line*/) { stop = true; },
        .stop = &stop};
    const api::Run stopped = run_scene(small_dam(), folder / "parts.h5", options, monitor);
    EXPECT_EQ(stopped.attributes().at("status"), "interrupted");
    EXPECT_LT(stopped.times().size(), whole.times().size());

    EXPECT_THAT([&] { run_scene(small_dam(), folder / "parts.h5", options); },
                refuses("already exists"));
    options.resume = true;
    EXPECT_THAT(
        [&] {
            run_scene(small_dam().with({{"simulation.spacing", 0.02}}), folder / "parts.h5",
                      options);
        },
        refuses("the scene has changed"));
    const api::Run resumed = run_scene(small_dam(), folder / "parts.h5", options);
    EXPECT_EQ(resumed.times(), whole.times());
    EXPECT_EQ(resumed.frame(-1).position, whole.frame(-1).position);
}

TEST_F(Commands, BadOptionsOfARunAreRefused) {
    options.until = NAN;
    EXPECT_THAT([&] { run_scene(small_dam(), folder / "a.h5", options); }, refuses("until"));
    options.until = 0.1;
    options.resume = options.overwrite = true;
    EXPECT_THAT([&] { run_scene(small_dam(), folder / "a.h5", options); }, refuses("excludes"));
    EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(Commands, OneGivesTheProgramsOutputMessagesAndStatus) {
    const CommandResult checked = command({"check", "scenes/two_masses.toml", "--json"});
    EXPECT_EQ(checked.exit_status, 0);
    EXPECT_TRUE(nlohmann::json::parse(checked.output).contains("time_step"));
    EXPECT_THAT(command({"--help"}).output, testing::HasSubstr("validate"));

    std::string said;
    const Monitor monitor{.message = [&](std::string_view message) { said += message; }};
    EXPECT_EQ(command({"check", "absent.toml"}, monitor).exit_status, 2);
    EXPECT_THAT(said, testing::HasSubstr("absent.toml"));
}

TEST_F(Commands, OneWithNothingToSaveStopsWhenAsked) {
    const std::atomic<bool> stop = true;
    const CommandResult result =
        command({"validate", "--backend", "cpu", "--json"}, {.stop = &stop});
    EXPECT_EQ(result.exit_status, 1);
    EXPECT_EQ(nlohmann::json::parse(result.output).at("error"), "Interrupted.");
}

// The first takes the file as an input, and the second replaces it.
TEST_F(Commands, OneDoesNotRememberTheFilesOfAnother) {
    const std::string picture = (folder / "a.png").string();
    Simulation(small_dam(), Device({.backend = "cpu"})).picture({{"size", {64, 48}}}).save(picture);
    const std::string copy = (folder / "b.png").string();
    EXPECT_EQ(command({"post", picture, "-o", copy, "grey", "--backend", "cpu"}).exit_status, 0);
    EXPECT_EQ(command({"post", copy, "-o", picture, "grey", "--backend", "cpu", "--overwrite"})
                  .exit_status,
              0);
}

TEST_F(Commands, SeveralRunAtOnce) {
    const auto start = [&](const char* name) {
        return std::async(std::launch::async, [&, name] {
            return run_scene(small_dam(), folder / name, options).frame(-1);
        });
    };
    auto first = start("first.h5");
    auto second = start("second.h5");
    EXPECT_EQ(first.get().position, second.get().position);
}

}  // namespace
}  // namespace springtide::api
