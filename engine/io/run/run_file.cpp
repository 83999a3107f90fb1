#include "engine/io/run/run_file.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include <utility>

#include "engine/io/file/file_roles.hpp"
#include "engine/io/run/checkpoint.hpp"
#include "engine/io/run/run_format.hpp"
#include "engine/io/run/run_objects.hpp"
#include "engine/io/run/run_summary.hpp"

namespace springtide {
namespace {

namespace fs = std::filesystem;

std::unique_ptr<RunClaim> claim_for(const fs::path& path, bool overwrite) {
    auto claim = std::make_unique<RunClaim>(path, overwrite);
    if (!overwrite && fs::exists(claim->run()))
        throw InputError(claim->name(), "it already exists.");
    return claim;
}

PlainFile open_run(const RunClaim& claim, bool is_new) {
    try {
        if (is_new) fs::remove(claim.draft());
        PlainFile file(is_new ? claim.draft() : claim.run(),
                       O_RDWR | (is_new ? O_CREAT | O_EXCL : 0));
        if (is_new) copy_access(claim.run(), claim.draft());
        // This is the lock of HDF5's readers, so it keeps its writers out and lets those in.
        if (!file.lock(LOCK_SH))
            throw InputError(claim.name(), "another program has it open for writing.");
        return file;
    } catch (const std::system_error& error) {
        throw InputError(claim.name(),
                         fmt::format("cannot write to it: {}.", error.code().message()));
    }
}

PlainFile open_on_all(const RunClaim& claim, bool is_new, const Ranks& ranks) {
    std::optional<PlainFile> file;
    if (ranks.leads()) file.emplace(open_run(claim, is_new));
    ranks.wait_for_all();
    return file ? std::move(*file) : claim.open_too(is_new ? claim.draft() : claim.run(), ranks);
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

}  // namespace

std::string lines_of_overrides(const SceneDefinition& scene) {
    std::vector<std::string> lines = scene.overrides;
    for (std::string& line : lines) std::replace(line.begin(), line.end(), '\n', ' ');
    return fmt::format("{}", fmt::join(lines, "\n"));
}

template <class Write>
void RunFile::writing(Write write) {
    if (std::exchange(failed_, true)) return;
    std::string cause;
    std::exception_ptr of_another_rank;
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
    } catch (const std::runtime_error&) {
        of_another_rank = std::current_exception();
    }
    try {
        if (ranks_.leads()) file_.trim();
        file_.amend();
    } catch (const std::exception&) {
        cause += ", so its status may still say \"running\"";
    }
    if (of_another_rank) std::rethrow_exception(of_another_rank);
    throw RunError(fmt::format("{}: cannot write to it: {}.", claim_->name(), cause));
}

RunFile::RunFile(std::unique_ptr<RunClaim> claim, const Model& model, const Provenance& provenance)
    : claim_(std::move(claim)),
      model_(model),
      file_(open_on_all(*claim_, true, ranks_), ranks_),
      frames_(file_, model, provenance.double_precision),
      series_(file_, model) {
    const std::vector<WallParticle> first_layers = first_layers_of(model);
    if (!ranks_.leads()) return;
    fixed_.emplace(hdf5::create_in_memory((claim_->draft() / "objects").string()));
    describe(provenance);
    write_objects(*fixed_, model, first_layers, provenance.double_precision);
}

RunFile::RunFile(const fs::path& path, bool overwrite, const Model& model,
                 const Provenance& provenance)
    : RunFile(claim_for(path, overwrite), model, provenance) {}

RunFile::RunFile(std::unique_ptr<RunClaim> claim, const Model& model, const Provenance& provenance,
                 const SavedState& checkpoint, const SolverStatus& status)
    : claim_(std::move(claim)),
      model_(model),
      file_(open_on_all(*claim_, false, ranks_), ranks_),
      frames_(file_, model, provenance.double_precision),
      series_(file_, model, &checkpoint),
      frame_time_(checkpoint.get_one<double>("file/frame_time")),
      named_(true) {
    if (!ranks_.leads()) return;
    describe(provenance);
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

void RunFile::add(const std::function<void(hid_t file)>& write) {
    if (ranks_.leads()) write(fixed_.value());
}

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
    if (!model_.scene.started_from.empty()) root["started_from"] = model_.scene.started_from;
    if (provenance.awaits_checkpoint) root[awaits_checkpoint_attribute] = std::int64_t{1};
    file_.prepare_amendment("status", "failed");
}

void RunFile::save_progress(const SolverStatus& status, const ProbeSamples& samples) {
    series_.append(samples);
    file_.attributes("")["steps"] = std::int64_t(status.steps);
    file_.attributes("")["lost"] = std::int64_t(status.lost(model_));
    holds_back_ = true;
}

void RunFile::append(const SolverStatus& status, const Particles& state,
                     const ProbeSamples& samples) {
    writing([&] {
        frames_.append(status.time, state);
        series_.append(status.time, state);
        // No commit may show the frame until the file system has every rank's rows.
        if (!ranks_.leads()) file_.hand_over();
        ranks_.wait_for_all();
        frame_time_ = status.time;
    });
    append(status, samples);
}

void RunFile::append(const SolverStatus& status, const ProbeSamples& samples) {
    if (!ranks_.leads()) return;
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
        if (!ranks_.leads()) return;
        file_.save(state);
        series_.save(state);
        state.put_one("file/frame_time", frame_time_);
    });
    if (failed_) return;
    write_checkpoint(*claim_, state, durable, ranks_);
    if (file_.attributes("").erase(awaits_checkpoint_attribute) == 0) return;
    holds_back_ = true;
    commit();
}

void RunFile::close(std::string_view outcome, const SolverStatus& status,
                    const ProbeSamples& samples) {
    if (!ranks_.leads()) return;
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
