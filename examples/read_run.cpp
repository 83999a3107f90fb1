// Prints a run's fastest particle and its probes at the end, and draws its last frame.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <springtide/springtide.hpp>

int main(int count, char** words) try {
    const springtide::Run run(count > 1 ? words[1] : "dam_break.h5");
    const springtide::State last = run.frame(-1);
    double fastest = 0;
    for (const auto& [x, y, z] : last.velocity) fastest = std::max(fastest, std::hypot(x, y, z));
    std::cout << "t = " << last.time << " s: up to " << fastest << " m/s\n";
    for (const std::string& name : run.probes())
        std::cout << name << ": " << run.probe(name).values.back() << '\n';

    run.picture(-1, springtide::Device(), {{"size", {640, 360}}}).save("last.png");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
