// Builds a dam break, follows its front, and records the rest of it.
#include <iostream>
#include <springtide/springtide.hpp>

int main() try {
    using springtide::Table;
    const auto box = [](double width, double height) {
        return Table{{"min", {0, 0, 0}}, {"max", {width, 0, height}}};
    };
    const Table water{{"name", "water"}, {"box", box(0.146, 0.292)}};
    const Table tank{{"name", "tank"}, {"box", box(0.584, 0.8)}, {"container", true}};
    const Table front{{"kind", "front"}, {"of", "water"}, {"direction", "+x"}};
    const auto scene = springtide::Scene::build({
        {"simulation", Table{{"dimensions", 2}, {"spacing", 0.0073}, {"duration", 0.4}}},
        {"fluid", {water}},
        {"wall", {tank}},
        {"probes", Table{{"front", front}}},
    });

    springtide::Simulation simulation(scene);
    for (const double time : {0.0, 0.1, 0.2}) {
        simulation.advance_to(time);
        std::cout << "t = " << time << " s: front at " << simulation.probes()["front"][0] << " m\n";
    }
    simulation.record("dam_break.h5", scene.duration());
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
