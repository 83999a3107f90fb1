#include "tests/support/support.hpp"

#include <algorithm>

#include "engine/io/scene/scene_file.hpp"
#include "engine/model/setup/build_model.hpp"

namespace springtide {

std::ostream& operator<<(std::ostream& stream, const Target& target) {
    return stream << target.name;
}

std::vector<Target> backends() {
    return {
        {"cpu", Backend::cpu, {}}, {"opencl", Backend::opencl, {}}, {"cuda", Backend::cuda, {}}};
}

std::vector<Target> variants() {
    return {{"cpu_128", Backend::cpu, {.vector_bits = 128}},
            {"cpu_256", Backend::cpu, {.vector_bits = 256}},
            {"cpu_512", Backend::cpu, {.vector_bits = 512}},
            {"cpu_portable", Backend::cpu, {.tuned = false}},
            {"opencl", Backend::opencl, {}},
            {"opencl_portable", Backend::opencl, {.tuned = false}},
            {"cuda", Backend::cuda, {}},
            {"cuda_large", Backend::cuda, {.for_few = false}},
            {"cuda_portable", Backend::cuda, {.tuned = false}}};
}

void OnTarget::SetUp() {
    const DeviceList list = list_devices(GetParam().backend);
    if (list.devices.empty()) GTEST_SKIP() << list.why_empty;
    if (GetParam().options.vector_bits > cpu_vector_widths().front())
        GTEST_SKIP() << "this CPU's vectors are narrower";
}

const Engine& OnTarget::engine(Precision precision) {
    // Never destroyed: at exit, a driver may already have been unloaded.
    static auto& engines = *new std::map<std::pair<std::string, Precision>, Engine>;
    SolverOptions options;
    options.backend = GetParam().backend;
    options.device_options = GetParam().options;
    options.precision = precision;
    options.accumulate = Accumulate::gather;
    return engines.try_emplace({GetParam().name, precision}, options).first->second;
}

std::vector<Engine> OnTarget::every_engine() {
    std::vector<Engine> engines;
    const DeviceInfo& device = engine().device()->info();
    for (const Precision precision : {Precision::single, Precision::double_}) {
        if (precision == Precision::double_ && !device.double_precision) continue;
        for (const Accumulate strategy : strategies_of(device, precision))
            engines.push_back(engine(precision).with(strategy));
    }
    return engines;
}

std::vector<Engine> OnTarget::every_strategy_engine() {
    std::vector<Engine> engines;
    for (const Accumulate strategy : strategies_of(engine().device()->info(), Precision::single))
        engines.push_back(engine().with(strategy));
    return engines;
}

std::string describe(const Engine& engine) {
    return std::string(name_of(engine.precision()))
        .append(", ")
        .append(name_of(engine.options().accumulate.value()));
}

void expect_all_hold(const std::vector<Check>& checks) {
    EXPECT_FALSE(checks.empty());
    for (const Check& check : checks) EXPECT_LE(check.error, check.limit) << check.name;
}

Model model_of(const std::string& text, const std::vector<std::string>& overrides) {
    return build_model(parse_scene(text, "test.toml", overrides));
}

Model shipped_model(const std::string& name, const std::vector<std::string>& overrides) {
    return build_model(read_scene("scenes/" + name, overrides));
}

Particles state_at(Solver& solver, double time) {
    solver.run_to(time);
    EXPECT_FALSE(solver.status().fault) << "diverged at t = " << solver.status().time;
    return solver.capture()();
}

}  // namespace springtide
