// Runs a scene in two parts, through a checkpoint, and then asks a command about the run.
#include <iostream>
#include <springtide/springtide.hpp>

int main(int count, char** words) try {
    const auto scene = springtide::Scene::load(count > 1 ? words[1] : "dam_break_2d.toml");

    springtide::RunOptions options;
    options.resume = true;
    for (const double time : {0.1, 0.2}) {
        options.until = time;
        const springtide::Run run = springtide::run_scene(scene, "resumed.h5", options);
        std::cout << run.times().size() << " frames up to t = " << run.times().back() << " s\n";
    }

    const springtide::CommandResult result = springtide::command({"info", "resumed.h5", "--json"});
    if (result.exit_status == 0) std::cout << result.output;
    return result.exit_status;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
