#include "engine/model/formulas/spring_laws.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <cmath>

#include "engine/base/errors.hpp"
#include "engine/model/formulas/pace.hpp"
#include "engine/model/formulas/samples.hpp"

namespace springtide {
namespace {

// With any weights w above 0, no squared frequency is above the largest over the springs of
// stiffness / w times the sum, at either end, of w (1 / m + 1 / sqrt(m m')) over that end's
// springs.
void find_lightness(std::span<const Spring> springs, Structure& structure) {
    std::vector<SpringMaterial>& materials = structure.springs.materials;
    const bool weighed = std::all_of(springs.begin(), springs.end(), [&](const Spring& spring) {
        return materials[spring.material].law.stiffness > 0;
    });
    const auto weight = [&](const Spring& spring) {
        return weighed ? materials[spring.material].law.stiffness : 1;
    };
    const auto root = [&](std::uint32_t point) {
        return structure.pinned[point] ? 0 : 1 / std::sqrt(structure.mass[point]);
    };
    std::vector<double> sums(structure.size());
    for (const Spring& spring : springs) {
        const double a = root(spring.a);
        const double b = root(spring.b);
        sums[spring.a] += weight(spring) * a * (a + b);
        sums[spring.b] += weight(spring) * b * (a + b);
    }
    for (const Spring& spring : springs) {
        double& lightness = materials[spring.material].law.lightness;
        lightness = std::max(lightness, std::max(sums[spring.a], sums[spring.b]) / weight(spring));
    }
}

// A law may have a kink at the rest length or at rest, so each side of both is tried.
void take_slopes(const Model& model, const Formula& tension, std::size_t solid,
                 const SolidMotions& points, Structure& structure) {
    const expression::Expression slopes = slopes_of_law(tension, model.numerics.slow_speed);
    const double nudge = 100 * model.numerics.slow_speed;
    sample_springs(
        structure, points, solid, tension.inputs, [&](Inputs& inputs, const Spring& spring) {
            const double length = inputs[slots::length];
            const double rate = inputs[slots::rate];
            if (const double force = tension.expression.evaluate(inputs); !std::isfinite(force)) {
                throw InputError(
                    tension.place,
                    fmt::format("{} is not finite at the start, for a spring with length = {:g} m, "
                                "rest_length = {:g} m and rate = {:g} m/s.",
                                tension.title, length, spring.rest_length, rate));
            }
            SpringMaterial& material = structure.springs.materials[spring.material];
            for (const double side : {-1, 1}) {
                for (const double near : {length, spring.rest_length * (1 + 1e-3 * side)}) {
                    if (near == 0 && length > 0) continue;
                    inputs[slots::length] = near;
                    inputs[slots::rate] = rate + side * nudge;
                    std::array<double, 2> found{};
                    slopes.evaluate(inputs, found);
                    if (found[0] < never)
                        material.stiffness = std::max(material.stiffness, found[0]);
                    if (found[1] < never) material.damping = std::max(material.damping, found[1]);
                }
            }
        });
}

// Gauss and Legendre's rule, which is exact for a polynomial up to the seventh degree.
double work_of(const Formula& tension, Inputs& inputs) {
    constexpr std::array<std::array<double, 2>, 2> rule{
        {{0.3399810435848563, 0.6521451548625461}, {0.8611363115940526, 0.3478548451374538}}};
    const double half = (inputs[slots::length] - inputs[slots::rest_length]) / 2;
    inputs[slots::rate] = 0;
    double work = 0;
    for (const auto& [offset, weight] : rule) {
        for (const double side : {-1, 1}) {
            inputs[slots::length] = inputs[slots::rest_length] + half * (1 + side * offset);
            work += half * weight * tension.expression.evaluate(inputs);
        }
    }
    return std::isnan(work) ? 0 : work;
}

}  // namespace

void give_springs_their_laws(Model& model, Structure& structure) {
    std::optional<SolidMotions> points;
    for (std::size_t solid = 0; solid < structure.objects.size(); ++solid) {
        const Formula* tension = tension_of(model.scene, solid);
        if (tension == nullptr) continue;
        if (!points) points.emplace(structure, model.particles);
        const std::span<const Spring> springs = springs_of(structure, solid);
        bool damped = false;
        for (const Spring& spring : springs) {
            SpringMaterial& material = structure.springs.materials[spring.material];
            if (material.law.given) continue;
            damped = damped || material.damping > 0;
            material = {
                0, 0, material.breaking_strain, {true, material.stiffness, material.damping}};
        }
        if (damped && !tension->expression.uses(slots::damping)) {
            model.warnings.push_back(fmt::format(
                "{}: {} replaces the whole of the linear law, so \"damping\" has no effect. Add "
                "damping * rate to it.",
                tension->place, tension->title));
        }
        find_lightness(springs, structure);
        take_slopes(model, *tension, solid, *points, structure);
    }
}

double energy_under_laws(const Model& model, const Particles& state) {
    const Structure& structure = *model.structure;
    std::optional<SolidMotions> points;
    double total = 0;
    for (std::size_t solid = 0; solid < structure.objects.size(); ++solid) {
        const Formula* tension = tension_of(model.scene, solid);
        if (tension == nullptr) continue;
        if (!points) points.emplace(structure, state);
        const std::span<const Spring> springs = springs_of(structure, solid);
        const auto first = std::size_t(springs.data() - structure.springs.list.data());
        const auto add = [&](const tbb::blocked_range<std::size_t>& range, double sum) {
            Inputs inputs = tension->inputs;
            for (std::size_t k = range.begin(); k < range.end(); ++k) {
                if (std::ranges::binary_search(state.broken_springs, first + k)) continue;
                describe_spring(structure.springs, springs[k], *points, inputs);
                sum += work_of(*tension, inputs);
            }
            return sum;
        };
        total += tbb::parallel_deterministic_reduce(
            tbb::blocked_range<std::size_t>(0, springs.size(), 4096), 0.0, add, std::plus<>());
    }
    return total;
}

}  // namespace springtide
