#include "api/objects/earlier_run.hpp"

#include <fmt/ranges.h>

#include "engine/base/errors.hpp"
#include "engine/image/scenery/replay.hpp"
#include "engine/io/file/file_roles.hpp"
#include "engine/io/run/run_file.hpp"
#include "engine/io/run/run_format.hpp"
#include "engine/io/scene/scene_changes.hpp"
#include "engine/model/setup/earlier_state.hpp"

namespace springtide {
namespace {

// Matches the objects and walls of a run with those of a scene, by name.
class RunMatcher {
  public:
    RunMatcher(SceneDefinition& scene, const std::filesystem::path& run, bool first_frame,
               const Ranks& ranks)
        : scene_(scene),
          ranks_(ranks),
          replay_(run),
          frame_(first_frame ? 0 : replay_.times().size() - 1),
          moment_(replay_.frame(frame_, ranks)) {
        earlier_->place = run.string();
        changes_ = changes_between(
            {replay_.scene_text(), fmt::format("{}", fmt::join(replay_.overrides(), "\n")), ""},
            {scene.text, lines_of_overrides(scene), ""}, earlier_->place);
    }

    void apply() {
        refuse_another_resolution();
        const std::size_t objects = scene_.object_names().size();
        earlier_->has_new_velocity.resize(objects);
        match_fluids();
        match_solids();
        match_walls();
        read_joints();
        if (!ranks_.any(earlier_->fluid.size() > 0) &&
            std::ranges::none_of(earlier_->solids, [](const auto& one) { return bool(one); }))
            throw InputError(earlier_->place,
                             "none of its fluids, bodies or networks has a name in this scene, so "
                             "there is nothing to start from.");
        scene_.earlier = earlier_;
        scene_.started_from = fmt::format("{} at t = {:g} s", earlier_->place, moment_.time);
    }

  private:
    void refuse_another_resolution() const {
        const SimulationDefinition& simulation = scene_.simulation;
        if (simulation.dimensions != old_.dimensions)
            throw InputError(earlier_->place,
                             fmt::format("it is in {}-D, and the scene is in {}-D.",
                                         old_.dimensions, simulation.dimensions));
        const bool sampled = !scene_.fluids.empty() || !scene_.bodies.empty();
        if (!sampled || std::abs(simulation.spacing / old_.spacing - 1) < 1e-9) return;
        throw InputError(earlier_->place,
                         fmt::format("its spacing is {:g} m, and the scene's is {:g} m. They must "
                                     "be the same.",
                                     old_.spacing, simulation.spacing));
    }

    // Whether this key of an entry such as "wall.gate", or anything within that key, has changed.
    // With `to_a_value`, a key that the scene no longer gives does not count.
    [[nodiscard]] bool changed(const std::string& entry, std::string_view key,
                               bool to_a_value = false) const {
        const std::string path = fmt::format("{}.{}", entry, key);
        return std::ranges::any_of(changes_, [&](const SceneChange& change) {
            return change.key.starts_with(path) && !(to_a_value && change.now == not_given) &&
                   (change.key == path || change.key[path.size()] == '.' ||
                    change.key[path.size()] == '[');
        });
    }

    [[nodiscard]] bool has_new_shape(const std::string& entry) const {
        return std::ranges::any_of(shape_keys, [&](auto key) { return changed(entry, key); });
    }

    [[nodiscard]] bool has_new_velocity(const std::string& entry) const {
        return changed(entry, "velocity", true) || changed(entry, "angular_velocity", true);
    }

    // Among the run's parts that are of a kind from `first` to `last`.
    [[nodiscard]] std::optional<std::uint32_t> part_named(const std::string& name, PartKind first,
                                                          PartKind last) const {
        for (std::uint32_t k = 0; k < old_.parts.size(); ++k) {
            const Part& part = old_.parts[k];
            if (part.name == name && part.kind >= first && part.kind <= last) return k;
        }
        return std::nullopt;
    }

    void warn(std::string_view text) {
        earlier_->warnings.push_back(fmt::format("{}: {}", earlier_->place, text));
    }

    // Fluid from an inlet that is gone joins a fluid of its density.
    std::optional<std::uint32_t> heir_of(const Part& part) {
        const std::vector<FluidDefinition>& fluids = scene_.fluids;
        auto heir = std::ranges::find(fluids, part.name, &FluidDefinition::name);
        if (heir != fluids.end()) {
            const std::string entry = "fluid." + part.name;
            earlier_->has_new_velocity[heir - fluids.begin()] = has_new_velocity(entry);
            if (!heir->inlet && has_new_shape(entry))
                warn(
                    fmt::format("\"{}\" starts as it was there, and its new shape is ignored. "
                                "Give fluid that is to be added another name.",
                                part.name));
        } else {
            heir = std::ranges::find_if(fluids, [&](const FluidDefinition& fluid) {
                return fluid.density == part.density &&
                       part_named(fluid.name, PartKind::fluid, PartKind::fluid);
            });
            warn(fmt::format(
                "the scene has no \"{}\", so its particles {}.", part.name,
                heir == fluids.end() ? "are left out" : fmt::format("join \"{}\"", heir->name)));
            if (heir == fluids.end()) return std::nullopt;
        }
        earlier_->has_fluid[heir - fluids.begin()] = true;
        return std::uint32_t(heir - fluids.begin());
    }

    [[nodiscard]] double sound_speed() const {
        return reading_run(earlier_->place, [&] {
            const hdf5::Handle file = hdf5::open_file(earlier_->place);
            if (H5Lexists(file, "diagnostics/sound_speed", H5P_DEFAULT) <= 0)
                return hdf5::get_real(file, "sound_speed");
            return hdf5::read_rows(hdf5::open(file, "diagnostics/sound_speed"), frame_, 1).at(0);
        });
    }

    void match_fluids() {
        earlier_->has_fluid.resize(scene_.fluids.size());
        std::vector<std::optional<std::uint32_t>> heirs(old_.parts.size());
        double densest = 0;
        for (std::size_t k = 0; k < heirs.size(); ++k) {
            if (old_.parts[k].kind != PartKind::fluid) continue;
            heirs[k] = heir_of(old_.parts[k]);
            densest = std::max(densest, old_.parts[k].density);
        }
        if (densest == 0) return;
        Numerics numerics;
        scene_.sph.least_sound_speed = sound_speed();
        numerics.bulk_modulus = earlier_->bulk_modulus =
            densest * std::pow(scene_.sph.least_sound_speed, 2);

        Particles& old = moment_.particles;
        old.air.resize(old.size());
        Particles& fluid = earlier_->fluid;
        for (std::size_t row = 0; row < old.size(); ++row) {
            const std::optional<std::uint32_t> heir = heirs[old.object[row]];
            if (!heir) continue;
            const double rest = old_.parts[old.object[row]].density;
            // A frame does not say where air has reached, but expanded fluid shows it: sealed fluid
            // holds its suction, and vented fluid does not.
            const double sealed = numerics.pressure_at(old.density[row] / rest - 1, 0);
            if (sealed < 0)
                old.air[row] = float(std::clamp(1 - moment_.pressure[row] / sealed, 0.0, 1.0));
            fluid.append(old, row);
            fluid.object.back() = *heir;
            fluid.compress(fluid.size() - 1, scene_.fluids[*heir].density / rest - 1);
        }
    }

    [[nodiscard]] EarlierState::Solid solid_of(std::uint32_t part) const {
        const auto parts = std::span(old_.point_parts).first(old_.solid_points);
        const auto range = std::ranges::equal_range(parts, part);
        const auto first = std::uint32_t(range.begin() - parts.begin());
        EarlierState::Solid solid;
        solid.rest.assign(old_.points.begin() + first,
                          old_.points.begin() + first + std::ssize(range));
        const Particles& state = moment_.particles;
        const auto solids = std::ranges::partition_point(state.object, [&](std::uint32_t one) {
            return old_.parts[one].kind == PartKind::fluid;
        });
        const auto [begin, end] = std::equal_range(solids, state.object.end(), part);
        for (auto row = begin - state.object.begin(); row < end - state.object.begin(); ++row) {
            solid.position.push_back(state.position[row]);
            solid.velocity.push_back(state.velocity[row]);
        }
        if (old_.parts[part].kind != PartKind::network) return solid;
        for (std::uint32_t k = 0; k < old_.springs.size(); ++k) {
            const auto [a, b] = old_.springs[k];
            if (parts[a] == part && !std::ranges::binary_search(state.broken_springs, k))
                solid.whole_springs.insert({a - first, b - first});
        }
        return solid;
    }

    void match_solids() {
        const std::vector<std::string> names = scene_.object_names();
        for (std::size_t k = scene_.fluids.size(); k < names.size(); ++k) {
            const auto part = part_named(names[k], PartKind::soft, PartKind::network);
            earlier_->solids.push_back(part ? std::optional(solid_of(*part)) : std::nullopt);
            const bool body = k < scene_.fluids.size() + scene_.bodies.size();
            earlier_->has_new_velocity[k] =
                has_new_velocity((body ? "body." : "network.") + names[k]);
        }
        for (const Part& part : old_.parts) {
            if (part.kind != PartKind::fluid && part.kind < PartKind::wall &&
                std::ranges::find(names, part.name) == names.end())
                warn(fmt::format("the scene has no \"{}\", so that is left out.", part.name));
        }
    }

    // A wall that has moved starts where it had got to, unless the scene gives it another shape.
    void match_walls() {
        const std::size_t objects = old_.parts.size() - old_.walls();
        for (WallDefinition& wall : scene_.walls) {
            const auto part = part_named(wall.name, PartKind::wall, PartKind::container);
            const bool same = part && !has_new_shape("wall." + wall.name);
            earlier_->has_wall.push_back(same);
            if (!same || moment_.walls.empty()) continue;
            const Eigen::Isometry3d& pose = moment_.walls[*part - objects];
            const double furthest = (pose.linear() - Eigen::Matrix3d::Identity()).norm() *
                                        old_.bounds.diagonal().norm() +
                                    (pose * old_.bounds.center() - old_.bounds.center()).norm();
            if (furthest < 1e-6 * old_.spacing) continue;
            Motion motion = wall.motion ? *wall.motion : Motion();
            motion.placement = pose;
            wall.motion = std::make_shared<Motion>(std::move(motion));
        }
    }

    void read_joints() {
        reading_run(earlier_->place, [&] {
            const hdf5::Handle file = hdf5::open_file(earlier_->place);
            if (H5Lexists(file, "joint_coordinates", H5P_DEFAULT) <= 0) return;
            const auto names = hdf5::read_names(hdf5::open(file, "objects/joints"));
            const auto row = hdf5::read_rows(hdf5::open(file, "joint_coordinates"), frame_, 1);
            hdf5::require_fit(row.size() == names.size(), "joint_coordinates");
            for (std::size_t k = 0; k < names.size(); ++k)
                earlier_->joint_coordinates[names[k]] = row[k];
        });
    }

    SceneDefinition& scene_;
    const Ranks& ranks_;
    const Replay replay_;
    const Scenery& old_ = replay_.scenery();
    std::size_t frame_;
    Moment moment_;
    std::vector<SceneChange> changes_;
    std::shared_ptr<EarlierState> earlier_ = std::make_shared<EarlierState>();
};

}  // namespace

void start_from_run(SceneDefinition& scene, const std::filesystem::path& run, const Ranks& ranks) {
    note_input(run);
    RunMatcher(scene, run, false, ranks).apply();
}

void start_as_run_did(SceneDefinition& scene, const std::filesystem::path& run,
                      const Ranks& ranks) {
    RunMatcher(scene, run, true, ranks).apply();
}

}  // namespace springtide
