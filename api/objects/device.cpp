#include <fmt/ranges.h>

#include "api/objects/device_lock.hpp"
#include "api/objects/inside.hpp"
#include "engine/base/errors.hpp"

namespace springtide::api {
namespace {

template <class Choice>
Choice chosen_from(const Choices<Choice>& choices, const char* option, const std::string& word) {
    std::vector<std::string> words;
    for (const auto& [name, choice] : choices) {
        if (name == word) return choice;
        words.push_back(name);
    }
    throw InputError(fmt::format("{} {:?}", option, word),
                     fmt::format("the choices are {}.", fmt::join(words, ", ")));
}

// All devices that are open on one GPU share a mutex, since each may wait for the whole GPU.
std::shared_ptr<FairMutex> mutex_for(const Engine& engine) {
    if (!is_on_cuda(engine)) return std::make_shared<FairMutex>();
    static std::mutex guard;
    static std::map<int, std::shared_ptr<FairMutex>> of_gpu;
    const std::scoped_lock lock(guard);
    return of_gpu.try_emplace(engine.device()->info().index, std::make_shared<FairMutex>())
        .first->second;
}

Device open_from_any_thread(const SolverOptions& options) {
    const KeptGpu kept(!options.reference &&
                       options.backend.value_or(Backend::cuda) == Backend::cuda);
    return open(options);
}

}  // namespace

std::string version() { return SPRINGTIDE_VERSION; }

Choices<BackendChoice> backend_choices() {
    return {{"auto", {}},
            {"cuda", {Backend::cuda, false}},
            {"opencl", {Backend::opencl, false}},
            {"cpu", {Backend::cpu, false}},
            {"reference", {std::nullopt, true}}};
}

Choices<std::optional<Accumulate>> accumulate_choices() {
    return {{"auto", {}},
            {"gather", Accumulate::gather},
            {"atomic", Accumulate::atomic},
            {"cas", Accumulate::cas},
            {"fixed", Accumulate::fixed}};
}

Choices<std::optional<Precision>> precision_choices() {
    return {{"auto", {}}, {"single", Precision::single}, {"double", Precision::double_}};
}

SolverOptions solver_options_of(const DeviceOptions& options) {
    if (options.threads && (*options.threads < 1 || *options.threads > 1024))
        throw InputError("threads",
                         fmt::format("needs a number from 1 to 1024, not {}.", *options.threads));
    SolverOptions solver;
    std::tie(solver.backend, solver.reference) =
        chosen_from(backend_choices(), "backend", options.backend);
    solver.device = options.index;
    solver.device_options.threads = options.threads.value_or(0);
    solver.device_options.tuned = !options.portable;
    solver.device_options.fast_maths = options.fast_maths;
    solver.precision = chosen_from(precision_choices(), "precision", options.precision);
    solver.accumulate = chosen_from(accumulate_choices(), "accumulate", options.accumulate);
    solver.deterministic = options.deterministic;
    return solver;
}

Device device_of(Engine engine) {
    std::shared_ptr<FairMutex> mutex = mutex_for(engine);
    return Device::of(
        std::make_shared<DeviceParts>(DeviceParts{std::move(engine), std::move(mutex)}));
}

Device open(const SolverOptions& options) { return device_of(Engine(options)); }

Device::Device(const DeviceOptions& options)
    : Device(open_from_any_thread(solver_options_of(options))) {}

std::string Device::backend() const { return parts_->engine.backend_name(); }
std::string Device::name() const { return parts_->engine.device_name(); }
std::string Device::precision() const { return std::string(name_of(parts_->engine.precision())); }

}  // namespace springtide::api
