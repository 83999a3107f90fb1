#include "engine/io/run_file.hpp"

#include <fmt/ranges.h>

#include "engine/io/scene_file.hpp"
#include "engine/model/diagnostics.hpp"
#include "engine/model/errors.hpp"
#include "engine/step/probes.hpp"

namespace springtide {
namespace {

hdf5::Handle create(const std::string& path, bool overwrite) {
    try {
        return hdf5::create_file(path, overwrite);
    } catch (const hdf5::Error& error) {
        throw InputError(path, fmt::format("cannot create it: {}.", error.what()));
    }
}

std::string units_of(ProbeKind kind, const Model& model) {
    if (kind == ProbeKind::force) return total_units(model, "N");
    if (kind == ProbeKind::pressure) return "Pa";
    return kind == ProbeKind::velocity ? "m/s" : "m";
}

template <class Definition>
void write_names(hid_t group, const std::vector<Definition>& definitions) {
    std::vector<std::string> names;
    names.reserve(definitions.size());
    for (const Definition& definition : definitions) names.push_back(definition.name);
    hdf5::write_names(group, "name", names);
}

}  // namespace

template <class Write>
void RunFile::writing(Write write) {
    try {
        write();
        hdf5::flush(file_);
    } catch (const hdf5::Error& error) {
        throw RunError(fmt::format("{}: cannot write to it: {}.", path_, error.what()));
    }
}

RunFile::RunFile(const std::filesystem::path& path, bool overwrite, const Model& model,
                 const Provenance& provenance)
    : path_(path.string()), model_(model), file_(create(path_, overwrite)) {
    writing([&] {
        describe(provenance);
        write_objects(provenance.double_precision);
        prepare_series();
        frames_.emplace(file_, model, provenance.double_precision);
    });
}

void RunFile::add(const std::function<void(hid_t file)>& write) {
    writing([&] { write(file_); });
}

void RunFile::describe(const Provenance& provenance) {
    hdf5::set_integer(file_, "format_version", run_format_version);
    hdf5::set_text(file_, "springtide_version", SPRINGTIDE_VERSION);
    hdf5::set_text(file_, "scene", model_.scene.text);
    hdf5::set_text(file_, "overrides", fmt::format("{}", fmt::join(model_.scene.overrides, "\n")));
    hdf5::set_text(file_, "command", provenance.command);
    hdf5::set_text(file_, "backend", provenance.backend);
    hdf5::set_text(file_, "device", provenance.device);
    hdf5::set_text(file_, "accumulate", provenance.accumulate);
    hdf5::set_text(file_, "precision", provenance.double_precision ? "double" : "single");
    hdf5::set_text(file_, "status", "running");
    hdf5::set_integer(file_, "dimensions", model_.dimensions());
    hdf5::set_real(file_, "spacing", model_.scene.simulation.spacing);
    hdf5::set_real(file_, "smoothing_length", model_.numerics.smoothing_length);
    hdf5::set_real(file_, "sound_speed", model_.numerics.sound_speed);
    hdf5::set_integer(file_, "steps", 0);
    hdf5::set_integer(file_, "lost", 0);
}

void RunFile::write_objects(bool double_precision) {
    const hdf5::Handle objects = hdf5::create_group(file_, "objects");
    hdf5::write_names(objects, "name", model_.scene.object_names());
    const hdf5::Handle walls = hdf5::create_group(objects, "walls");
    write_names(walls, model_.scene.walls);

    // The first layer of each wall, moved out onto the true surface.
    std::vector<double> points;
    std::vector<double> normals;
    std::vector<std::uint32_t> owners;
    for (const WallParticle& particle : model_.walls) {
        if (particle.depth > model_.numerics.wall_spacing) continue;
        const Vector point = particle.position + particle.depth * particle.normal;
        points.insert(points.end(), point.begin(), point.end());
        normals.insert(normals.end(), particle.normal.begin(), particle.normal.end());
        owners.push_back(particle.wall);
    }
    const hsize_t chunk = std::clamp<hsize_t>(owners.size(), 1, 1U << 16U);
    hdf5::Series(walls, "points", point_type_for(model_, double_precision), "m", 3, chunk)
        .append(points.data(), owners.size());
    hdf5::Series(walls, "normal", H5T_IEEE_F32LE, "1", 3, chunk)
        .append(normals.data(), owners.size());
    hdf5::Series(walls, "wall", H5T_STD_U32LE, "1", 1, chunk).append(owners.data(), owners.size());
}

void RunFile::prepare_series() {
    const hdf5::Handle probes = hdf5::create_group(file_, "probes");
    probes_.emplace_back(probes, "time", H5T_IEEE_F64LE, "s");
    for (const ProbeDefinition& probe : model_.scene.probes) {
        probes_.emplace_back(probes, probe.name, H5T_IEEE_F64LE, units_of(probe.kind, model_),
                             components_of(probe.kind));
        hdf5::set_text(probes_.back().dataset(), "kind", std::string(name_of(probe.kind)));
    }

    const hdf5::Handle diagnostics = hdf5::create_group(file_, "diagnostics");
    const auto add = [&](const char* name, const std::string& units, hsize_t columns) {
        diagnostics_.try_emplace(name, diagnostics, name, H5T_IEEE_F64LE, units, columns);
    };
    add("time", "s", 1);
    for (const char* name : {"kinetic_energy", "potential_energy", "elastic_energy"})
        add(name, total_units(model_, "J"), 1);
    if (model_.structure->size() > 0) add("broken_springs", "1", 1);
    add("momentum", total_units(model_, "kg m/s"), 3);
    if (!has_moving_walls()) return;
    const hdf5::Handle walls = hdf5::create_group(file_, "wall_poses");
    const auto count = hsize_t(model_.scene.walls.size());
    wall_poses_.emplace_back(walls, "translation", H5T_IEEE_F64LE, "m", 3 * count);
    wall_poses_.emplace_back(walls, "rotation", H5T_IEEE_F64LE, "1", 4 * count);
}

bool RunFile::has_moving_walls() const {
    return std::any_of(model_.solids.begin(), model_.solids.end(),
                       [](const WallSolid& wall) { return wall.moves; });
}

// A point p of a wall's surface has gone to rotation × p + translation.
void RunFile::append_wall_poses(double time) {
    const Motion still;
    std::vector<double> translations;
    std::vector<double> rotations;
    for (const WallDefinition& wall : model_.scene.walls) {
        const Motion& motion = wall.motion ? *wall.motion : still;
        const Pose pose = motion.at(time);
        const Vector translation = pose.origin - pose.turn * motion.pivot();
        translations.insert(translations.end(), translation.begin(), translation.end());
        rotations.insert(rotations.end(), pose.turn.coeffs().begin(), pose.turn.coeffs().end());
    }
    wall_poses_[0].append(translations.data(), 1);
    wall_poses_[1].append(rotations.data(), 1);
}

// A spring stays broken, so each frame's are the start of one list.
void RunFile::append_broken(const std::vector<std::uint32_t>& springs) {
    std::vector<std::uint32_t> fresh;
    std::set_difference(springs.begin(), springs.end(), broken_.begin(), broken_.end(),
                        std::back_inserter(fresh));
    if (fresh.empty()) return;
    if (!breaks_) breaks_.emplace(file_, "broken_springs", H5T_STD_U32LE, "1");
    breaks_->append(fresh.data(), fresh.size());
    broken_ = springs;
}

void RunFile::save_progress(const Status& status, const ProbeSamples& samples) {
    std::ptrdiff_t column = 0;
    for (std::size_t k = 0; k < model_.scene.probes.size(); ++k) {
        const int components = components_of(model_.scene.probes[k].kind);
        std::vector<double> values;
        for (const auto& row : samples.rows)
            values.insert(values.end(), row.begin() + column, row.begin() + column + components);
        probes_[k + 1].append(values.data(), samples.rows.size());
        column += components;
    }
    probes_[0].append(samples.times.data(), samples.times.size());
    hdf5::set_integer(file_, "steps", std::int64_t(status.steps));
    hdf5::set_integer(file_, "lost", std::int64_t(status.lost(model_)));
}

void RunFile::append(const Status& status, const Particles& state, const ProbeSamples& samples) {
    const Diagnostics totals = diagnose(model_, state);
    writing([&] {
        frames_->append(status.time, state);
        diagnostics_.at("time").push(status.time);
        diagnostics_.at("kinetic_energy").push(totals.kinetic_energy);
        diagnostics_.at("potential_energy").push(totals.potential_energy);
        diagnostics_.at("elastic_energy").push(totals.elastic_energy);
        if (model_.structure->size() > 0)
            diagnostics_.at("broken_springs").push(double(state.broken_springs.size()));
        append_broken(state.broken_springs);
        diagnostics_.at("momentum").append(totals.momentum.data(), 1);
        if (has_moving_walls()) append_wall_poses(status.time);
        save_progress(status, samples);
    });
}

void RunFile::close(std::string_view outcome, const Status& status, const ProbeSamples& samples) {
    writing([&] {
        save_progress(status, samples);
        hdf5::set_text(file_, "status", std::string(outcome));
    });
}

}  // namespace springtide
