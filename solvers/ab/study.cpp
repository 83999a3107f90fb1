#include "solvers/ab/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "engine/model/elements.hpp"
#include "engine/model/errors.hpp"
#include "engine/model/fault.hpp"
#include "engine/step/particle_store.hpp"

namespace springtide {
namespace {

std::vector<std::uint32_t> fluid_neighbours(const Model& model, Device& device) {
    using K = kernels::Source<float>;
    const std::size_t count = model.fluid_count(model.particles);
    if (count == 0) return {};
    std::vector<K::Tag> tags(count);
    for (std::uint32_t i = 0; i < count; ++i) tags[i].id = i;
    ParticleStore<float> store(device, grid_for(model), count, 0);
    store.load(std::span(model.particles.position).first(count), std::vector<K::Vec4>(count), tags);
    Buffer<std::uint32_t> counts(device, count);
    Buffer<std::uint32_t> no_lists(device, 0);
    counts.clear();
    store.kernels.list_neighbours(count, store.grid(), store.starts, store.keys, store.sorted.cells,
                                  store.sorted.positions, store.sorted.tags, 0, counts, no_lists);
    return counts.download();
}

void run_model_to(Model& model, const Engine& engine, double time) {
    const Simulation simulation = start_simulation(model, engine);
    Solver& solver = *simulation.solver;
    solver.run_to(time);
    Particles state = solver.capture()();
    if (solver.status().fault) throw RunError(explain_fault(model, solver.status(), state));
    if (state.size() == 0)
        throw RunError(fmt::format("Every particle has left the domain by t = {:g} s.", time));
    if (!state.broken_springs.empty()) {
        auto structure = std::make_shared<Structure>(*model.structure);
        std::vector<Spring>& springs = structure->springs.list;
        std::erase_if(springs, [&](const Spring& spring) {
            return std::binary_search(state.broken_springs.begin(), state.broken_springs.end(),
                                      &spring - springs.data());
        });
        state.broken_springs.clear();
        model.structure = std::move(structure);
    }
    model.particles = std::move(state);
}

// Each variation's name, and the options that make it.
std::vector<std::pair<std::string, SolverOptions>> variations_along(StudyAxis axis,
                                                                    const Engine& engine) {
    std::vector<std::pair<std::string, SolverOptions>> found;
    const auto add = [&](std::string label) -> SolverOptions& {
        return found.emplace_back(std::move(label), engine.options()).second;
    };
    if (axis == StudyAxis::backend) {
        for (const Backend backend : {Backend::cuda, Backend::opencl, Backend::cpu}) {
            if (backend == engine.device()->info().backend || list_devices(backend).devices.empty())
                continue;
            SolverOptions& options = add(std::string(name_of(backend)));
            options.backend = backend;
            options.device.reset();
        }
    } else if (axis == StudyAxis::precision) {
        const Precision other =
            engine.precision() == Precision::single ? Precision::double_ : Precision::single;
        add(fmt::format("{} precision", name_of(other))).precision = other;
    } else if (axis == StudyAxis::maths) {
        const bool fast = !engine.options().device_options.fast_maths;
        add(fast ? "fast maths on" : "fast maths off").device_options.fast_maths = fast;
    } else if (axis == StudyAxis::layout) {
        add("structure of arrays").point_layout = PointLayout::arrays;
        add("array of structures").point_layout = PointLayout::records;
    }
    return found;
}

}  // namespace

std::vector<DegreeBin> degree_histogram(const Model& model, Device& device) {
    const Structure& structure = *model.structure;
    std::vector<std::uint32_t> degrees = structure.springs.degrees(structure.size());
    const std::vector<std::uint32_t> corners = element_degrees(structure);
    for (std::size_t i = 0; i < corners.size(); ++i) degrees[i] += corners[i];
    for (const std::uint32_t count : fluid_neighbours(model, device)) degrees.push_back(count);

    // Even bins, or bins that double where there are hubs.
    const std::uint32_t highest = *std::max_element(degrees.begin(), degrees.end());
    const std::uint32_t width = highest / 32 + 1;
    const bool doubling = highest > 400;
    const auto bin_of = [&](std::uint32_t degree) {
        return doubling ? std::uint32_t(std::bit_width(degree)) : degree / width;
    };
    std::vector<DegreeBin> bins(bin_of(highest) + 1);
    for (std::uint32_t k = 0; k < bins.size(); ++k) {
        bins[k] = {doubling ? (1U << k) / 2 : k * width,
                   std::min(highest, (doubling ? 1U << k : (k + 1) * width) - 1), 0};
    }
    for (const std::uint32_t degree : degrees) ++bins[bin_of(degree)].particles;
    bins.erase(bins.begin(), std::find_if(bins.begin(), bins.end(),
                                          [](const DegreeBin& bin) { return bin.particles > 0; }));
    return bins;
}

Study study_scene(Model model, const Engine& engine, double time,
                  const std::vector<StudyAxis>& axes,
                  const std::function<void(std::string_view)>& tell) {
    Study study;
    study.state = time > 0 ? fmt::format("the state at t = {:g} s, disturbed", time)
                           : "the starting state, disturbed";
    if (time > 0) run_model_to(model, engine, time);
    stir(model);
    study.particles = model.particles.size();
    study.springs = model.structure->springs.list.size();
    study.elements = model.structure->elements.size();
    study.degrees = degree_histogram(model, *engine.device());

    const RateComparison reference(std::move(model));
    study.checked = reference.sample_size();
    study.comparisons.push_back(compare_strategies(reference, engine));
    study.comparisons.back().label =
        fmt::format("{}, {} precision", engine.backend_name(), name_of(engine.precision()));
    for (const StudyAxis axis : axes) {
        if (axis == StudyAxis::size) study.sweep = sweep_sizes(reference.model(), engine, tell);
        if (axis == StudyAxis::layout && study.springs == 0) {
            tell("The scene has no springs, so there is no layout to vary.");
            continue;
        }
        for (const auto& [label, options] : variations_along(axis, engine)) {
            tell(fmt::format("Timing {}.", label));
            try {
                study.comparisons.push_back(compare_strategies(
                    reference,
                    options.point_layout ? engine.with(*options.point_layout) : Engine(options)));
                study.comparisons.back().label = label;
            } catch (const InputError& error) {
                tell(fmt::format("warning: {} is left out: {}", label, error.what()));
            }
        }
    }
    return study;
}

}  // namespace springtide
