#include "engine/model/setup/velocity_fields.hpp"

#include <fmt/format.h>

#include "engine/base/errors.hpp"
#include "engine/base/in_parallel.hpp"
#include "engine/model/diagnostics/rigid_fit.hpp"
#include "engine/scene/formula.hpp"

namespace springtide {
namespace {

// A survey of a larger fluid takes fewer points than it will have particles.
constexpr double most_surveyed = 1e6;

struct VelocitySurvey {
    explicit VelocitySurvey(const Formula& of) : field(of), inputs(of.inputs) {}

    Vector look_at(const Vector& point) {
        set_vector(inputs, slots::position, point);
        Vector velocity = field.vector_at(inputs);
        if (!velocity.allFinite()) return Vector::Constant(NAN);
        range.extend(velocity);
        if (velocity.norm() > fastest.norm()) fastest = velocity;
        return velocity;
    }

    const Formula& field;
    std::vector<double> inputs;
    Vector fastest = Vector::Zero();
    Bounds range{Vector::Zero(), Vector::Zero()};
};

// An inlet is looked at through the whole run. Its layers cannot go back in.
void survey_inlet(const SimulationDefinition& simulation, const FluidDefinition& inlet,
                  const std::vector<Vector>& points, VelocitySurvey& survey) {
    const Formula& field = survey.field;
    const int instants =
        field.expression.uses(slots::time)
            ? int(std::clamp(most_surveyed / double(points.size() + 1), 64., 4096.))
            : 0;
    double least = 0;
    std::string where;
    for (int k = 0; k <= instants; ++k) {
        const double time = std::min(simulation.horizon(), inlet.stop) * k / std::max(instants, 1);
        survey.inputs[slots::time] = time;
        for (const Vector& point : points) {
            const double speed = survey.look_at(point).dot(inlet.inflow);
            if (speed >= least) continue;
            where = fmt::format("at ({:g}, {:g}, {:g}) and t = {:g} s", point.x(), point.y(),
                                point.z(), time);
            if (std::isnan(speed))
                throw InputError(field.place,
                                 fmt::format("{} is not finite {}.", field.title, where));
            least = speed;
        }
    }
    if (least >= -1e-6 * survey.fastest.norm()) return;
    throw InputError(
        field.place,
        fmt::format("{} flows back into the inlet {}. Use max() to stop that, or for a "
                    "flow both ways use an [[outlet]] with a pressure or a level.",
                    field.title, where));
}

const Formula* field_of(const SceneDefinition& scene, std::size_t object) {
    if (object < scene.fluids.size()) return scene.fluids[object].velocity_field.get();
    const std::size_t body = object - scene.fluids.size();
    return body < scene.bodies.size() ? scene.bodies[body].velocity_field.get() : nullptr;
}

}  // namespace

void survey_velocity_fields(Model& model, const std::vector<Region>& fluids) {
    SceneDefinition& scene = model.scene;
    for (std::size_t k = 0; k < fluids.size(); ++k) {
        FluidDefinition& fluid = scene.fluids[k];
        if (!fluid.velocity_field) continue;
        VelocitySurvey survey(*fluid.velocity_field);
        const double step =
            std::max(scene.simulation.spacing,
                     std::pow(fluids[k].volume() / most_surveyed, 1.0 / model.dimensions()));
        std::vector<Vector> points;
        // The flow around an obstacle may well be infinite within it.
        fluids[k].sample(Region::Part::whole, step, 0, [&](const Vector& point, double /*volume*/) {
            const auto holds = [&](const auto& solid) { return solid.contains(point); };
            if (std::ranges::none_of(model.solids, holds) &&
                std::ranges::none_of(model.displacers, holds))
                points.push_back(point);
        });
        if (fluid.inlet) {
            survey_inlet(scene.simulation, fluid, points, survey);
        } else {
            for (const Vector& point : points) survey.look_at(point);
        }
        fluid.velocity = survey.fastest;
        fluid.velocity_range = survey.range;
    }
    for (BodyDefinition& body : scene.bodies) {
        if (!body.velocity_field) continue;
        constexpr int steps = 8;
        const Frame frame = Region(body.shape, model.dimensions()).frame();
        VelocitySurvey survey(*body.velocity_field);
        for (int k = 0; k < steps * steps * steps; ++k) {
            const Eigen::Array3i site(k % steps, k / steps % steps, k / steps / steps);
            const Vector unit = site.cast<double>() * (2.0 / (steps - 1)) - 1;
            survey.look_at(frame.centre + frame.axes * frame.half.cwiseProduct(unit));
        }
        body.velocity = survey.fastest;
    }
}

void apply_velocity_fields(Model& model) {
    const SceneDefinition& scene = model.scene;
    Particles& state = model.particles;
    const Structure& structure = *model.structure;
    for (std::uint32_t object = 0; object < scene.fluids.size() + scene.bodies.size(); ++object) {
        const Formula* field = field_of(scene, object);
        if (field == nullptr) continue;
        // The points of a body that spins already have that, and the body's `velocity` as well.
        const bool fluid = model.is_fluid(object);
        const Vector before = fluid ? scene.fluids[object].velocity
                                    : scene.bodies[object - scene.fluids.size()].velocity;
        const auto [first, end] = std::ranges::equal_range(state.object, object);
        in_ranges(std::size_t(end - first), [&, rows = std::size_t(first - state.object.begin())](
                                                std::size_t from, std::size_t to) {
            std::vector<double> inputs = field->inputs;
            for (std::size_t row = rows + from; row < rows + to; ++row) {
                if (!fluid && structure.pinned[state.id[row] - structure.first_id]) continue;
                const Vector& at = state.position[row];
                set_vector(inputs, slots::position, at);
                state.velocity[row] = field->vector_at(inputs) + (state.velocity[row] - before);
                if (state.velocity[row].allFinite()) continue;
                throw InputError(field->place,
                                 fmt::format("{} is not finite at ({:g}, {:g}, {:g}).",
                                             field->title, at.x(), at.y(), at.z()));
            }
        });
    }
    const auto has_field = [&](const RigidBody& rigid) {
        return scene.bodies[rigid.body].velocity_field != nullptr;
    };
    if (std::ranges::none_of(structure.rigid_bodies, has_field)) return;
    const auto changed = std::make_shared<Structure>(structure);
    for (RigidBody& rigid : changed->rigid_bodies) {
        if (has_field(rigid)) start_as_its_points(model, rigid);
    }
    model.structure = changed;
}

}  // namespace springtide
