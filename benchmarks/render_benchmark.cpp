#include "benchmarks/render_benchmark.hpp"

#include <fmt/format.h>

#include "engine/io/scene/scene_file.hpp"
#include "engine/model/setup/build_model.hpp"
#include "studies/pictures/live.hpp"

namespace springtide {

extern const char* const kleefsman_scene;  // NOLINT(readability-redundant-declaration)

RenderBenchmark benchmark_render(const Engine& engine) {
    ComputeDevice& device = *engine.device();
    const bool gpu = device.info().gpu;
    const Model model = build_model(
        parse_scene(kleefsman_scene, "kleefsman.toml",
                    {fmt::format("simulation.spacing={}", gpu ? 0.0087 : 0.02), "probes={}"}));
    const StartedSolver simulation = start_simulation(model, engine.with(Accumulate::gather));
    Solver& solver = *simulation.solver;
    solver.run_to(gpu ? 0.6 : 0);

    RenderBenchmark result{
        solver.status().particles, solver.status().time, device.bytes_in_use(), {}};
    Renderer renderer(device, scenery_with_grid(model));
    for (const Style fluid : {Style::surface, Style::particles}) {
        for (const Quality quality : {Quality::draft, Quality::normal, Quality::high}) {
            if (quality == Quality::high && !gpu) continue;
            Look look;
            look.width = 1920;
            look.height = 1080;
            look.fluid = fluid;
            look.quality = quality;
            const Camera camera = framing(renderer.scenery(), renderer.scenery().bounds, look);
            // Each picture takes the state anew, so that nothing is kept from the one before.
            const Repeatable draw = [&](int times) {
                for (int k = 0; k < times; ++k) {
                    load_state(renderer, model, solver);
                    renderer.draw(camera, look);
                }
                device.finish();
            };
            draw(1);
            PictureTime picture{fluid == Style::surface ? "surface" : "particles",
                                std::array{"draft", "normal", "high"}.at(std::size_t(quality)),
                                time_in_turns({draw}, {15, 0.02, 1}).front(),
                                {}};
            for (const auto& [name, time] : device.profile([&] { draw(1); }))
                picture.kernel_ms[name] = 1e3 * time.seconds;
            result.pictures.push_back(picture);
        }
    }
    result.device_bytes = device.bytes_in_use() - result.device_bytes;
    return result;
}

}  // namespace springtide
