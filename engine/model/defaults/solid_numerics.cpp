// What follows from a model's solids: the stable step, the stiffness of contact, and the grid's
// scale.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/model/contact/contact_geometry.hpp"
#include "engine/model/defaults/choose_numerics.hpp"
#include "engine/model/formulas/drive.hpp"
#include "engine/model/machines/joint_pace.hpp"
#include "engine/model/machines/mechanisms.hpp"
#include "engine/model/machines/pins.hpp"
#include "engine/model/solids/bouncers.hpp"
#include "engine/model/solids/elastic_cells.hpp"
#include "engine/model/solids/elements.hpp"

namespace springtide {
namespace {

// Bounds the highest frequency of each point, by Cauchy and Schwarz: a term whose energy is at most
// K (Σ g |u|)² / 2 adds K (g / √m) Σ g / √m to the squared frequency of each of its points.
class Frequencies {
  public:
    explicit Frequencies(const Structure& structure)
        : lightness_(structure.size()), squared_(structure.size()), decay_(structure.size()) {
        for (std::size_t i = 0; i < structure.size(); ++i)
            lightness_[i] = structure.pinned[i] ? 0 : 1 / std::sqrt(structure.mass[i]);
    }

    template <std::size_t Count>
    void add(const std::array<std::uint32_t, Count>& points, std::array<double, Count> gradients,
             double stiffness, double damping) {
        double sum = 0;
        for (std::size_t k = 0; k < Count; ++k) sum += gradients[k] *= lightness_[points[k]];
        for (std::size_t k = 0; k < Count; ++k) {
            squared_[points[k]] += stiffness * gradients[k] * sum;
            decay_[points[k]] += damping * gradients[k] * sum;
        }
    }

    // The highest frequency among some points, and that which damping makes it seem to have.
    [[nodiscard]] std::pair<double, double> highest(const SolidObject& object) const {
        const auto most = [&](const std::vector<double>& values) {
            return *std::max_element(values.begin() + object.first,
                                     values.begin() + object.first + object.count);
        };
        const double decay = most(decay_) / 2;
        return {std::sqrt(most(squared_)), decay + std::sqrt(decay * decay + most(squared_))};
    }

    [[nodiscard]] std::pair<double, double> most_squared_and_decay() const {
        return {std::ranges::max(squared_), std::ranges::max(decay_)};
    }

  private:
    std::vector<double> lightness_;
    std::vector<double> squared_;
    std::vector<double> decay_;
};

// What one pass over the springs and elements finds.
struct Survey {
    Frequencies frequencies;
    double longest = 0;  // spring, m
    double softest = never;
    double stiffest = 0;  // N/m, of one spring or one corner of an element
    double most_damping = 0;
    double energy = 0;  // J, in the springs at the start
};

// Fluid is a spring and a damper on each sample of a soft body, in proportion to the fluid that the
// sample stands for. It shortens the step of a body much lighter than the fluid, and of cloth.
Frequencies frequencies_in_fluid(const Model& model, const Numerics& numerics,
                                 bool shared_step = true) {
    Frequencies frequencies(*model.structure);
    double density = 0;
    double viscosity = 0;
    for (const FluidDefinition& fluid : model.scene.fluids) {
        density = std::max(density, fluid.density);
        viscosity = std::max(viscosity, fluid.viscosity);
    }
    for (const BodySample& sample : model.structure->samples) {
        if (model.structure->rigid_of(sample.body)) continue;
        const double crossing = numerics.sound_speed / numerics.smoothing_length;  // 1/s
        const double mass = density * model.mean_volume / sample.corner_count;
        // Cloth has a law of its own. For a cell these were measured on slabs, as the lightest that
        // are stable. A step that it shares must also leave room for the fluid's own limit.
        const double sides = sample.two_sided ? 2.5 : 1;
        const double spring = sample.is_sheet() ? 2 : sides * (shared_step ? 4 : 2);
        const double damper = sample.is_sheet() ? 0.3 : sides;
        for (int k = 0; k < sample.corner_count; ++k) {
            const double share =
                sample.in_tetrahedron() ? 2 * std::sqrt(std::abs(sample.shares[k])) : 1;
            frequencies.add<1>({sample.corners[k]}, {share}, spring * mass * crossing * crossing,
                               mass * (damper * crossing +
                                       8 * viscosity / std::pow(numerics.smoothing_length, 2)));
        }
    }
    return frequencies;
}

// Short enough to follow a rigid body's spin and its swing on its moorings closely.
double step_for(const Model& model, const RigidBody& rigid, double pull) {
    auto [squared, decay] = mooring_pull_on(model, rigid);
    squared += rigid.spin.squaredNorm() + pull / rigid.reach;
    return std::min(0.02 / std::max(std::sqrt(squared), 1e-30), 0.5 / std::max(decay, 1e-30));
}

Survey survey(const Model& model, const Numerics& numerics) {
    const Structure& structure = *model.structure;
    Survey found{frequencies_in_fluid(model, numerics)};
    for (const Spring& spring : structure.springs.list) {
        const SpringMaterial& material = structure.springs.materials[spring.material];
        found.frequencies.add<2>({spring.a, spring.b}, {1, 1}, material.stiffness,
                                 material.damping);
        const double length = (structure.rest[spring.b] - structure.rest[spring.a]).norm();
        found.longest = std::max({found.longest, length, spring.rest_length});
        found.energy += material.stiffness * std::pow(length - spring.rest_length, 2) / 2;
    }
    for (const SpringMaterial& material : structure.springs.materials) {
        found.softest = std::min(found.softest, material.stiffness);
        found.stiffest = std::max(found.stiffest, material.stiffness);
        found.most_damping = std::max(found.most_damping, material.damping);
    }
    for (const Element& element : structure.elements) {
        ElementRest rest = rest_of(model.scene, structure, element);
        if (corner_count(element) == 3) rest.gradients.col(2).setZero();
        const Vector sizes = rest.gradients.colwise().norm();
        const double stiffness =
            element.law == ElementLaw::hinge ? rest.shear : rest.lame + 2 * rest.shear;
        found.frequencies.add<4>(
            element.corners, {rest.gradients.rowwise().sum().norm(), sizes[0], sizes[1], sizes[2]},
            stiffness, stiffness * rest.retardation);
        const double corner = stiffness * sizes.squaredNorm();
        found.stiffest = std::max(found.stiffest, corner);
        found.most_damping = std::max(found.most_damping, corner * rest.retardation);
    }
    for (std::size_t body = 0; body < model.scene.bodies.size(); ++body) {
        const SolidObject& object = structure.objects[body];
        if (object.highest_frequency == 0) continue;
        const BodyDefinition& definition = model.scene.bodies[body];
        for (std::uint32_t i = object.first; i < object.first + object.count; ++i) {
            const double stiffness = structure.mass[i] * std::pow(object.highest_frequency, 2);
            const double damping = stiffness * definition.damping / definition.youngs_modulus;
            found.frequencies.add<1>({i}, {1}, stiffness, damping);
            found.stiffest = std::max(found.stiffest, stiffness);
            found.most_damping = std::max(found.most_damping, damping);
        }
    }
    // The bound on a cell's uniform strains leaves room for its hourglass modes.
    for (const ElasticCell& cell : structure.elastic_cells) {
        const CellRest rest(model.scene, structure.rest, cell);
        const double stiffness = rest.lame + 2 * rest.shear;
        if (const std::optional<double> most = rest.greatest_stiffness()) {
            for (const std::uint32_t point : cell.corners)
                found.frequencies.add<1>({point}, {1}, *most, *most * rest.retardation);
        } else {
            found.frequencies.add<8>(cell.corners, rest.corner_gradients(), stiffness,
                                     stiffness * rest.retardation);
        }
        if (model.dimensions() == 2) {
            const double tie =
                1.5 * centre_warp * centre_warp * rest.warping * rest.weights.maxCoeff();
            found.frequencies.add<1>({cell.corners[4]}, {1}, tie, tie * rest.retardation);
        }
        const double corner = stiffness * rest.weights.sum() / 4;
        found.stiffest = std::max(found.stiffest, corner);
        found.most_damping = std::max(found.most_damping, corner * rest.retardation);
    }
    return found;
}

// The speed to expect: what is set in motion, a fall through the scene, and a swing about a pin.
double expected_speed(const Model& model, const Bounds& solids, double stored_energy) {
    const Structure& structure = *model.structure;
    double speed = 0;
    double mass = 0;
    for (std::size_t i = model.first_solid_row(); i < model.particles.size(); ++i) {
        speed = std::max(speed, model.particles.velocity[i].norm());
        mass += model.particles.mass[i];
    }
    speed = std::max(speed, top_wall_speed(model.scene, model.solids));
    const Vector& gravity = model.scene.simulation.gravity;
    const double top = gravity.cwiseAbs().dot(solids.sizes()) / 2 - gravity.dot(solids.center());
    double fall = gravity.cwiseAbs().dot(solids.sizes());
    for (const WallSolid& wall : model.solids)
        fall = std::max(fall, top + wall.region.extent_along(gravity));
    if (const auto& change = model.scene.simulation.gravity_change)
        fall += peak_of(*change, model.scene.simulation.horizon()).dot(model.domain.sizes());
    Bounds swung = solids;
    for (const JointDefinition& joint : model.scene.joints) {
        swung.extend(joint.at);
        speed = std::max(speed, pace_of(model, joint, solids.diagonal().norm()).speed);
    }
    if (!model.scene.joints.empty() ||
        std::find(structure.pinned.begin(), structure.pinned.end(), true) != structure.pinned.end())
        fall += gravity.norm() * swung.diagonal().norm();
    return std::sqrt(speed * speed + 2 * fall + 2 * stored_energy / mass);
}

// The grid need not hold the solids, since cells beyond its ends fold back into it. It is made
// large enough that few do, and small enough to be quick to sort.
Bounds grid_box_for(const Model& model, const Bounds& solids, double radius) {
    Vector half = solids.sizes() / 2 + Vector::Constant(solids.sizes().maxCoeff() / 4 + radius);
    if (model.dimensions() == 2) half.y() = 0;
    const double most_cells = std::max(512.0, 16 * double(model.structure->facets.size()));
    while ((2 * half / radius).cwiseMax(1).prod() > most_cells) {
        Eigen::Index axis = 0;
        half.maxCoeff(&axis);
        half[axis] *= 0.9;
    }
    Bounds box(solids.center() - half, solids.center() + half);
    for (int axis = 0; axis < 3; ++axis) {
        if (!model.scene.simulation.periodic[axis]) continue;
        box.min()[axis] = model.domain.min()[axis];
        box.max()[axis] = model.domain.max()[axis];
    }
    return box;
}

// Positions in single precision are whole multiples of 2⁻²⁵ search radii. Rounding to those feeds
// the vibrations of an object whose links stretch by only a few of them.
std::optional<std::size_t> too_stiff_for_single_precision(const Model& model, const Survey& found,
                                                          double pull, double speed) {
    const Structure& structure = *model.structure;
    const double resolution = std::ldexp(model.numerics.search_radius, -25);
    for (std::size_t k = 0; k < structure.objects.size(); ++k) {
        const SolidObject& object = structure.objects[k];
        if (object.springs + object.elements == 0) continue;
        Bounds bounds;
        for (std::size_t i = object.first; i < object.first + object.count; ++i)
            bounds.extend(structure.rest[i]);
        const double frequency = found.frequencies.highest(object).first;
        const double links = k < model.scene.bodies.size()
                                 ? bounds.diagonal().norm() / model.scene.simulation.spacing
                                 : std::sqrt(object.count);
        const double stretch =
            pull > 0 ? links * pull / (frequency * frequency) : speed / frequency;
        // Cells in 3-D need more: a beam of them at 16 gained 6% of its kinetic energy in a second.
        const bool cells = model.dimensions() == 3 && k < model.scene.bodies.size() &&
                           model.scene.bodies[k].model == BodyModel::elastic;
        if (stretch > 0 && stretch < (cells ? 32 : 4) * resolution) return k;
    }
    return std::nullopt;
}

// A blow sets a thin body ringing through its thickness, or a ribbon of cloth across its width, and
// that is its highest frequency. Large ringing gains energy from the steps, unless they are far
// below the limit of stability. This gives the share of its stable step that a body may take.
double share_of_step_for_ringing(const Model& model, std::uint32_t body) {
    const BodyDefinition& definition = model.scene.bodies[body];
    if (definition.model == BodyModel::rigid || greatest_strain_of(model, body) <= 0.05) return 1;
    const double spacings = least_width_of(model, body) / model.scene.simulation.spacing;
    return std::clamp(spacings * spacings, 0.25, 1.0);
}

double stable_step_of(const Structure& structure, const Frequencies& frequencies) {
    double step = never;
    for (const SolidObject& object : structure.objects) {
        const double damped = frequencies.highest(object).second;
        if (damped > 0) step = std::min(step, solid_step_safety * 2 / damped);
    }
    return step;
}

}  // namespace

double stable_step_of_solids(const Model& model, const Numerics& numerics) {
    return stable_step_of(*model.structure, survey(model, numerics).frequencies);
}

std::pair<double, double> fluid_push_on_soft_bodies(const Model& model, const Numerics& numerics) {
    return frequencies_in_fluid(model, numerics, false).most_squared_and_decay();
}

std::pair<double, double> mooring_pull_on(const Model& model, const RigidBody& rigid) {
    double squared = 0;
    double decay = 0;
    for (const MooringDefinition& line : model.scene.bodies[rigid.body].moorings) {
        const double lightness =
            1 / rigid.mass + (line.at - rigid.origin).squaredNorm() * rigid.inverse_inertia.trace();
        squared += line.stiffness * lightness;
        decay += line.damping * lightness;
    }
    return {squared, decay};
}

void choose_solid_numerics(Model& model) {
    const SceneDefinition& scene = model.scene;
    const Structure& structure = *model.structure;
    Numerics& numerics = model.numerics;
    SolidNumerics& solid = numerics.solid;
    const double spacing = scene.simulation.spacing;
    const double duration = scene.simulation.horizon();
    const Survey found = survey(model, numerics);
    Bounds bounds;
    for (const Vector& point : structure.rest) bounds.extend(point);
    Bounds room = bounds;
    for (const WallSolid& wall : model.solids) room.extend(wall.region.bounds());
    const Drive drive = drive_in(scene, false, room);
    const double pull = scene.simulation.gravity.norm() + drive.peak;
    const double speed = std::hypot(expected_speed(model, bounds, found.energy),
                                    std::sqrt(2 * drive.typical.dot(room.sizes())));
    double top_speed = speed + pull * duration;
    const double length = std::max(found.longest, spacing);

    const std::vector<std::string> names = scene.object_names();
    const auto limit_step = [&](double step, std::string_view cause,
                                std::optional<std::size_t> object = {}) {
        if (step >= solid.step) return;
        solid.step = step;
        solid.step_cause =
            object ? fmt::format("{} \"{}\"", cause, names[scene.fluids.size() + *object])
                   : std::string(cause);
    };
    solid.stable_step = stable_step_of(structure, found.frequencies);
    const Frequencies in_fluid = frequencies_in_fluid(model, numerics);
    for (std::size_t k = 0; k < structure.objects.size(); ++k) {
        const SolidObject& object = structure.objects[k];
        const auto [frequency, damped] = found.frequencies.highest(object);
        const char* const cause = in_fluid.highest(object).second > 0.75 * damped
                                      ? "the fluid's push on"
                                  : damped > 2 * frequency ? "the damping of"
                                                           : "the stiffness of";
        if (damped > 0) limit_step(solid_step_safety * 2 / damped, cause, k);
        // In a small network the fastest vibration is the motion itself, and must be followed
        // closely.
        if (frequency > 0 && k >= scene.bodies.size())
            limit_step(network_step_radians * std::sqrt(object.count) / frequency,
                       "the fastest vibration of", k);
    }
    // A rigid body may land on a few points, each with a small share of its mass. Those of two
    // bodies must not pass through each other.
    double sharing = 1;
    for (const RigidBody& rigid : structure.rigid_bodies) {
        limit_step(step_for(model, rigid, pull), "the spin or swing of", rigid.body);
        const double outer =
            std::pow(structure.objects[rigid.body].count, 1 - 1.0 / model.dimensions());
        if (scene.bodies.size() > 1 || scene.fluids.empty())
            sharing = std::max(sharing, 0.7 * std::pow(outer, 0.25));
    }
    for (const JointDefinition& joint : scene.joints) {
        const JointPace pace = pace_of(model, joint, bounds.diagonal().norm());
        limit_step(pace.step, fmt::format("joint \"{}\"", joint.name));
        top_speed = std::max(top_speed, pace.top_speed);
    }
    if (scene.simulation.gravity_change)
        limit_step(scene.simulation.gravity_change->finest_time(), "the change in gravity");
    const bool contact = !scene.walls.empty() || !structure.facets.empty();
    if (contact) {
        // Contact is as stiff as the step allows, and the step short enough to stop what is
        // expected.
        solid.stable_step = std::min(
            {solid.stable_step, speed > 0 ? 0.08 * spacing / (speed * sharing) : never, 1.0});
        // Then a rigid body's weight presses it in by about a 500th of a spacing. In fluid that
        // would cost every particle steps.
        if (!structure.rigid_bodies.empty() && scene.fluids.empty() && pull > 0)
            solid.stable_step = std::min(solid.stable_step, 0.007 * std::sqrt(spacing / pull));
        // A soft body's bounce is damped through its contact, which must be far stiffer than the
        // body to give a restitution that is asked for.
        for (const BouncingBody& bouncer : bouncing_bodies(model)) {
            if (!scene.bodies[bouncer.body].restitution) continue;
            const double frequency =
                found.frequencies.highest(structure.objects[bouncer.body]).first;
            const double step = solid_step_safety * 2 / (frequency * (1 + 15 * bouncer.spare));
            limit_step(step, "the restitution of", bouncer.body);
            solid.stable_step = std::min(solid.stable_step, step);
        }
        solid.contact_frequency = 0.5 / solid.stable_step;
        const std::vector<double>& masses = model.particles.mass;
        const auto solids = masses.begin() + std::ptrdiff_t(model.first_solid_row());
        const double mass = model.ranks->sum(std::reduce(masses.begin(), solids)) +
                            std::reduce(solids, masses.end());
        solid.contact_energy = mass * speed * speed / 2;
        solid.travel = spacing / 4;
        for (std::uint32_t k = 0; k < scene.bodies.size(); ++k) {
            const double share = share_of_step_for_ringing(model, k);
            if (share >= 0.99) continue;
            const double frequency = found.frequencies.highest(structure.objects[k]).first;
            limit_step(share * solid_step_safety * 2 / frequency, "a hard blow to", k);
        }
    }
    limit_step(solid.stable_step, "contact");
    const double signal = length / solid.stable_step;
    numerics.speed_limit = std::max({numerics.speed_limit, 10 * signal, 10 * top_speed, 1.0});

    // A lattice that stretches much has diverged. The softest spring of a network may carry it all.
    double stretch = 4 * length;
    if (!scene.networks.empty() && found.longest > 0) {
        double mass = 0;
        for (const double one : structure.mass) mass += one;
        const double softest = std::max(found.softest, 1e-30);
        const double sag = 2 * mass * pull / softest;
        stretch += std::min(sag + 2 * speed * std::sqrt(mass / softest), 4 * top_speed * duration);
    }
    solid.largest_force = std::max(
        32 * (found.stiffest * 2 * stretch + found.most_damping * (10 * top_speed + signal / 8)),
        8 * *std::max_element(structure.mass.begin(), structure.mass.end()) *
            std::pow(solid.contact_frequency, 2) * spacing);

    if (scene.fluids.empty() && scene.bodies.empty()) {
        const double jump = top_speed * scene.simulation.time_step.value_or(0);
        const double domain = scene.simulation.domain ? model.domain.sizes().maxCoeff() : 0;
        numerics.search_radius =
            std::max({std::clamp(stretch / 40, length / 2, 4 * length), jump / 8, domain / 64});
    }
    solid.too_stiff = too_stiff_for_single_precision(model, found, pull, speed);
    check_pins(model);
    for (const Mechanism& mechanism : mechanisms_of(model)) {
        if (mechanism.needs_double_precision)
            solid.too_stiff = structure.rigid_bodies[mechanism.bodies[0]].body;
    }
    solid.far_springs = stretch > 40 * numerics.search_radius;
    solid.travel = std::min(solid.travel, 4 * numerics.search_radius);
    if (!scene.fluids.empty()) return;
    numerics.fall_length = solid.travel;
    if (!scene.simulation.domain)
        solid.grid_box = grid_box_for(model, bounds, numerics.search_radius);
}

}  // namespace springtide
