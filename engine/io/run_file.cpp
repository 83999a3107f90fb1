#include "engine/io/run_file.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include <utility>

#include "engine/io/checkpoint.hpp"
#include "engine/io/run_format.hpp"
#include "engine/io/run_objects.hpp"
#include "engine/io/run_summary.hpp"
#include "engine/io/scene_file.hpp"
#include "engine/model/diagnostics.hpp"
#include "engine/step/probes.hpp"

namespace springtide {
namespace {

namespace fs = std::filesystem;
using hdf5::Number;

std::unique_ptr<RunClaim> claim_for(const fs::path& path, bool overwrite) {
    auto claim = std::make_unique<RunClaim>(path);
    if (!overwrite && fs::exists(claim->run()))
        throw InputError(claim->name(), "it already exists.");
    return claim;
}

PlainFile open_run(const RunClaim& claim, bool is_new) {
    try {
        if (is_new) fs::remove(claim.draft());
        PlainFile file(is_new ? claim.draft() : claim.run(),
                       O_RDWR | (is_new ? O_CREAT | O_EXCL : 0));
        // This is the lock of HDF5's readers, so it keeps its writers out and lets those in.
        if (!file.lock(LOCK_SH))
            throw InputError(claim.name(), "another program has it open for writing.");
        return file;
    } catch (const std::system_error& error) {
        throw InputError(claim.name(),
                         fmt::format("cannot write to it: {}.", error.code().message()));
    }
}

// What a failure of power has damaged does not, and going back mends it. What another program has
// changed does, and going back would lose that.
bool opens(const fs::path& run) {
    try {
        summarise_run(run);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

std::string units_of(ProbeKind kind, const Model& model) {
    if (kind == ProbeKind::force) return total_units(model, "N");
    if (kind == ProbeKind::pressure) return "Pa";
    return kind == ProbeKind::velocity ? "m/s" : "m";
}

}  // namespace

std::string lines_of_overrides(const Scene& scene) {
    std::vector<std::string> lines = scene.overrides;
    for (std::string& line : lines) std::replace(line.begin(), line.end(), '\n', ' ');
    return fmt::format("{}", fmt::join(lines, "\n"));
}

template <class Write>
void RunFile::writing(Write write) {
    if (std::exchange(failed_, true)) return;
    std::string cause;
    try {
        if (fixed_) start_from(*fixed_, file_);
        fixed_.reset();
        write();
        failed_ = false;
        return;
    } catch (const std::system_error& error) {
        cause = error.code().message();
    } catch (const std::bad_alloc&) {
        cause = "out of memory";
    } catch (const hdf5::Error& error) {
        cause = error.what();
    }
    try {
        file_.trim();
        file_.amend();
    } catch (const std::exception&) {
        cause += ", so its status may still say \"running\"";
    }
    throw RunError(fmt::format("{}: cannot write to it: {}.", claim_->name(), cause));
}

RunFile::RunFile(std::unique_ptr<RunClaim> claim, const Model& model, const Provenance& provenance)
    : claim_(std::move(claim)),
      model_(model),
      file_(open_run(*claim_, true)),
      frames_(file_, model, provenance.double_precision),
      fixed_(hdf5::create_in_memory((claim_->draft() / "objects").string())) {
    describe(provenance);
    prepare_series();
    write_objects(*fixed_, model, provenance.double_precision);
}

RunFile::RunFile(const fs::path& path, bool overwrite, const Model& model,
                 const Provenance& provenance)
    : RunFile(claim_for(path, overwrite), model, provenance) {}

RunFile::RunFile(std::unique_ptr<RunClaim> claim, const Model& model, const Provenance& provenance,
                 const SavedState& checkpoint, const Status& status)
    : claim_(std::move(claim)),
      model_(model),
      file_(open_run(*claim_, false)),
      frames_(file_, model, provenance.double_precision),
      broken_(checkpoint.get<std::uint32_t>("file/broken_springs")),
      frame_time_(checkpoint.get_one<double>("file/frame_time")),
      named_(true) {
    describe(provenance);
    prepare_series();
    if (!file_.go_back(checkpoint) || (!file_.untouched() && opens(claim_->run()))) {
        throw InputError(
            claim_->name(),
            fmt::format("it is not the run that {} was made with, or has been cut short "
                        "or changed since. Add --overwrite instead to start again.",
                        claim_->checkpoint().string()));
    }
    writing([&] {
        file_.cut_back();
        save_progress(status, {});
    });
    commit();
}

void RunFile::add(const std::function<void(hid_t file)>& write) { write(fixed_.value()); }

void RunFile::describe(const Provenance& provenance) {
    hdf5::Attributes& root = file_.attributes("");
    root = {{"format_version", run_format_version},
            {"springtide_version", SPRINGTIDE_VERSION},
            {"scene", model_.scene.text},
            {"overrides", lines_of_overrides(model_.scene)},
            {"command", provenance.command},
            {"backend", provenance.backend},
            {"device", provenance.device},
            {"accumulate", provenance.accumulate},
            {"precision", provenance.double_precision ? "double" : "single"},
            {"status", "running"},
            {"dimensions", std::int64_t(model_.dimensions())},
            {"spacing", model_.scene.simulation.spacing},
            {"smoothing_length", model_.numerics.smoothing_length},
            {"sound_speed", model_.numerics.sound_speed}};
    if (!provenance.history.empty()) root["history"] = provenance.history;
    file_.prepare_amendment("status", "failed");
}

void RunFile::prepare_series() {
    probes_.push_back(&file_.add("probes/time", Number::f64, "s"));
    for (const ProbeDefinition& probe : model_.scene.probes) {
        probes_.push_back(&file_.add("probes/" + probe.name, Number::f64,
                                     units_of(probe.kind, model_), components_of(probe.kind)));
        probes_.back()->attributes["kind"] = std::string(name_of(probe.kind));
    }

    const auto add = [&](const std::string& name, const std::string& units, hsize_t columns) {
        diagnostics_.try_emplace(name,
                                 file_.add("diagnostics/" + name, Number::f64, units, columns));
    };
    add("time", "s", 1);
    for (const char* name : {"kinetic_energy", "potential_energy", "elastic_energy"})
        add(name, total_units(model_, "J"), 1);
    if (model_.structure->size() > 0) add("broken_springs", "1", 1);
    add("momentum", total_units(model_, "kg m/s"), 3);
    breaks_ = &file_.add("broken_springs", Number::u32, "1");
    breaks_->shown_if_empty = false;
    if (std::ranges::none_of(model_.solids, &WallSolid::moves)) return;
    const std::size_t count = model_.scene.walls.size();
    wall_poses_ = {&file_.add("wall_poses/translation", Number::f64, "m", 3 * count),
                   &file_.add("wall_poses/rotation", Number::f64, "1", 4 * count)};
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
    wall_poses_[0]->append(translations.data(), 1);
    wall_poses_[1]->append(rotations.data(), 1);
}

// A spring stays broken, so each frame's are the start of one list.
void RunFile::append_broken(const std::vector<std::uint32_t>& springs) {
    std::vector<std::uint32_t> fresh;
    std::set_difference(springs.begin(), springs.end(), broken_.begin(), broken_.end(),
                        std::back_inserter(fresh));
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
        probes_[k + 1]->append(values.data(), samples.times.size());
        column += components;
    }
    probes_[0]->append(samples.times.data(), samples.times.size());
    file_.attributes("")["steps"] = std::int64_t(status.steps);
    file_.attributes("")["lost"] = std::int64_t(status.lost(model_));
    holds_back_ = true;
}

void RunFile::append(const Status& status, const Particles& state, const ProbeSamples& samples) {
    const Diagnostics totals = diagnose(model_, state);
    writing([&] {
        frames_.append(status.time, state);
        frame_time_ = status.time;
        diagnostics_.at("time").push(status.time);
        diagnostics_.at("kinetic_energy").push(totals.kinetic_energy);
        diagnostics_.at("potential_energy").push(totals.potential_energy);
        diagnostics_.at("elastic_energy").push(totals.elastic_energy);
        if (model_.structure->size() > 0)
            diagnostics_.at("broken_springs").push(double(state.broken_springs.size()));
        append_broken(state.broken_springs);
        diagnostics_.at("momentum").append(totals.momentum.data(), 1);
        if (!wall_poses_.empty()) append_wall_poses(status.time);
    });
    append(status, samples);
}

void RunFile::append(const Status& status, const ProbeSamples& samples) {
    writing([&] { save_progress(status, samples); });
    if (file_.catalogue_bytes() < (1U << 20U) + file_.size() / 16) commit();
}

void RunFile::commit() {
    if (!holds_back_) return;
    writing([&] {
        frames_.state_count();
        file_.commit();
        if (!named_) {
            // A checkpoint must never lie beside another run than its own.
            fs::remove(claim_->checkpoint());
            fs::rename(claim_->draft(), claim_->run());
            named_ = true;
        }
        committed_time_ = frame_time_;
        committed_frames_ = frames_.count();
        holds_back_ = false;
    });
}

void RunFile::checkpoint(SavedState state, bool durable) {
    commit();
    writing([&] {
        if (durable) file_.sync();
        file_.save(state);
        state.put("file/broken_springs", broken_);
        state.put_one("file/frame_time", frame_time_);
    });
    if (!failed_) write_checkpoint(*claim_, state, durable);
}

void RunFile::close(std::string_view outcome, const Status& status, const ProbeSamples& samples) {
    writing([&] {
        save_progress(status, samples);
        file_.attributes("")["status"] = std::string(outcome);
    });
    commit();
    writing([&] {
        file_.trim();
        file_.hand_over();
    });
}

}  // namespace springtide
