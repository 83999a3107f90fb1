// Throws a rigid ball by writing its state, and sees how far it gets.
#include <iostream>
#include <springtide/springtide.hpp>

int main() try {
    const auto scene = springtide::Scene::parse(R"(
        simulation = { duration = 1, spacing = 0.05 }
        probes.ball = { kind = "position", of = "ball" }
        [[body]]
        name = "ball"
        model = "rigid"
        sphere = { center = [0, 0, 0], radius = 0.1 }
    )");
    springtide::DeviceOptions options;
    options.backend = "cpu";
    springtide::Simulation simulation(scene, springtide::Device(options));

    springtide::State state = simulation.state();
    for (springtide::Vector3& velocity : state.velocity) velocity = {3, 0, 4.905};
    simulation.set_state(state);
    simulation.advance_to(1);
    std::cout << "The ball went " << simulation.probes()["ball"][0] << " m.\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
