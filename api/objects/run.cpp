#include "include/springtide/run.hpp"

#include <fmt/ranges.h>

#include "api/objects/device_lock.hpp"
#include "api/objects/moments.hpp"
#include "engine/base/errors.hpp"
#include "engine/image/scenery/replay.hpp"
#include "engine/io/run/run_format.hpp"
#include "engine/io/run/run_summary.hpp"
#include "engine/io/text/suggest.hpp"

namespace springtide::api {

using NamedSeries = std::vector<std::pair<std::string, Series>>;

// HDF5 would show a second reader in this process the file as the first one found it, so the file
// is opened for each frame.
struct RunParts {
    std::string name;
    std::filesystem::path path;  // absolute
    std::map<std::string, std::string> attributes;
    std::vector<std::string> objects;
    std::vector<double> times;
    NamedSeries probes;
    NamedSeries diagnostics;
};

namespace {

NamedSeries read_diagnostics(hid_t file, const std::vector<double>& times) {
    NamedSeries all;
    const hdf5::Handle group = hdf5::open(file, "diagnostics");
    for (const std::string& name : hdf5::members_of(group)) {
        if (name == "time") continue;
        const hdf5::Handle dataset = hdf5::open(group, name);
        const std::size_t components = hdf5::shape_of(dataset).size() == 2 ? 3 : 1;
        std::vector<double> values = hdf5::read_reals(dataset);
        if (values.size() < components * times.size())
            throw hdf5::Error(fmt::format("diagnostics/{} does not fit the rest of it", name));
        values.resize(components * times.size());
        all.push_back(
            {name, {hdf5::get_text(dataset, "units"), components, times, std::move(values)}});
    }
    return all;
}

RunParts read_run_parts(const std::filesystem::path& path) {
    RunSummary summary = summarise_run(path);
    RunParts run{path.string(), absolute(path), summary.texts, summary.objects, {}, {}, {}};
    reading_run(run.name, [&] {
        for (ProbeSummary& probe : summary.probes) {
            if (probe.samples != summary.probe_times.size())
                throw hdf5::Error(fmt::format("probes/{} does not fit the rest of it", probe.name));
            run.probes.push_back(
                {probe.name,
                 {probe.units, probe.components, summary.probe_times, std::move(probe.values)}});
        }
        const hdf5::Handle file = hdf5::open_file(run.name);
        run.times = hdf5::read_reals(hdf5::open(file, "VTKHDF/Steps/Values"));
        run.diagnostics = read_diagnostics(file, run.times);
        for (const char* name : {"scene", "overrides"})
            run.attributes[name] = hdf5::get_text(file, name);
    });
    return run;
}

Moment moment_in(const RunParts& run, const Replay& replay, long index) {
    const auto count = long(run.times.size());
    if (index >= count || index < -count)
        throw InputError(
            run.name, fmt::format("it has no frame {}: they go from 0 to {}.", index, count - 1));
    const auto frame = std::size_t((index + count) % count);
    const std::string overrides = fmt::format("{}", fmt::join(replay.overrides(), "\n"));
    if (frame >= replay.times().size() || replay.times()[frame] != run.times[frame] ||
        replay.scene_text() != run.attributes.at("scene") ||
        overrides != run.attributes.at("overrides"))
        throw InputError(run.name, "it has changed since it was opened. Open it again.");
    return replay.frame(frame);
}

std::vector<std::string> names_in(const NamedSeries& all) {
    std::vector<std::string> names(all.size());
    std::ranges::transform(all, names.begin(), [](const auto& one) { return one.first; });
    return names;
}

const Series& series_named(const RunParts& run, const NamedSeries& all, const char* kind,
                           const std::string& name) {
    Words known;
    for (const auto& [word, series] : all) {
        if (word == name) return series;
        known.push_back(word);
    }
    throw InputError(run.name,
                     fmt::format("it has no {} {:?}.{}", kind, name, suggest(name, known)));
}

}  // namespace

Run::Run(const std::filesystem::path& path)
    : parts_(std::make_shared<const RunParts>(read_run_parts(path))) {}

const std::map<std::string, std::string>& Run::attributes() const { return parts_->attributes; }
const std::vector<std::string>& Run::objects() const { return parts_->objects; }
const std::vector<double>& Run::times() const { return parts_->times; }

State Run::frame(long index) const {
    return state_of(moment_in(*parts_, Replay(parts_->path), index));
}

Image Run::picture(long index, const Device& device, const Table& look) const {
    const Replay replay(parts_->path);
    const Moment moment = moment_in(*parts_, replay, index);
    const DeviceLock lock(device.parts());
    return draw(device, replay.scenery(),
                {replay.scene_text(), parts_->name, replay.overrides(), look},
                [&](Renderer& renderer) { renderer.load(moment); });
}

std::vector<std::string> Run::probes() const { return names_in(parts_->probes); }
std::vector<std::string> Run::diagnostics() const { return names_in(parts_->diagnostics); }

const Series& Run::probe(const std::string& name) const {
    return series_named(*parts_, parts_->probes, "probe", name);
}

const Series& Run::diagnostic(const std::string& name) const {
    return series_named(*parts_, parts_->diagnostics, "diagnostic", name);
}

}  // namespace springtide::api
