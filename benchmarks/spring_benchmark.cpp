#include "benchmarks/spring_benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "engine/io/scene/scene_file.hpp"
#include "engine/model/setup/build_model.hpp"

namespace springtide {
namespace {

SceneDefinition shuffled_mesh(int side) {
    std::vector<std::uint32_t> numbers(std::size_t(side) * side * side);
    std::iota(numbers.begin(), numbers.end(), 0U);
    std::ranges::shuffle(numbers, std::mt19937(1));
    const auto number_at = [&](const Eigen::Array3i& at) {
        return numbers[(std::size_t(at.z()) * side + at.y()) * side + at.x()];
    };
    NetworkDefinition mesh;
    mesh.name = "shuffled";
    mesh.damping = {0.01};
    mesh.points.resize(numbers.size());
    for (int k = 0; k < int(numbers.size()); ++k) {
        const Eigen::Array3i at(k % side, k / side % side, k / side / side);
        mesh.points[number_at(at)] = 0.01 * at.cast<double>();
        for (int way = 14; way < 27; ++way) {
            const Eigen::Array3i other = at + Eigen::Array3i(way % 3, way / 3 % 3, way / 9) - 1;
            if ((other >= 0).all() && (other < side).all())
                mesh.springs.push_back({number_at(at), number_at(other)});
        }
    }
    SceneDefinition scene;
    scene.simulation.duration = 1;
    scene.simulation.gravity.setZero();
    scene.networks.push_back(std::move(mesh));
    return scene;
}

}  // namespace

std::vector<SceneDefinition> spring_benchmark_scenes(int side) {
    const auto scene_of = [](const std::string& object) {
        return parse_scene(
            fmt::format("simulation = {{ spacing = 0.01, duration = 1, gravity = [0, 0, 0] }}\n{}",
                        object),
            "a benchmark");
    };
    // 160 gives 2²¹.
    const long hub_points = std::lround(0.512 * side * side * side);
    return {scene_of(fmt::format(R"([[body]]
                                    name = "lattice"
                                    model = "springs"
                                    box = {{ min = [0, 0, 0], max = [{0}, {0}, {0}] }}
                                    damping = 10
                                    self_contact = false)",
                                 0.01 * (side - 1))),
            scene_of(fmt::format(R"([[network]]
                                    name = "hubs"
                                    hubs = {{ points = {}, links = 16, box = {{ min = [0, 0, 0], max = [1, 1, 1] }} }}
                                    mass = 1
                                    stiffness = 100
                                    damping = 0.01)",
                                 hub_points)),
            shuffled_mesh(side * 5 / 8)};
}

SpringBenchmark benchmark_springs(SceneDefinition scene, const Engine& engine) {
    Model model = build_model(std::move(scene));
    const Structure& structure = *model.structure;
    const std::vector<std::uint32_t> degrees = structure.springs.degrees(structure.size());
    const std::size_t real = engine.precision() == Precision::single ? 4 : 8;
    SpringBenchmark result;
    result.name = model.scene.object_names().front();
    result.points = structure.size();
    result.springs = structure.springs.list.size();
    result.largest_degree = *std::max_element(degrees.begin(), degrees.end());
    result.least_bytes = real * (4 * result.springs + 12 * result.points);
    result.chosen = start_on_device(model, engine).accumulate;
    stir(model);
    result.comparison = compare_strategies(RateComparison(std::move(model)), engine, {9, 0.01, 1});
    return result;
}

}  // namespace springtide
