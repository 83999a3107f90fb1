#include "engine/io/run_summary.hpp"

#include <fmt/core.h>

#include <cmath>

#include "engine/io/run_file.hpp"
#include "engine/model/errors.hpp"

namespace springtide {
namespace {

ProbeSummary summarise_probe(hid_t dataset, const std::string& name) {
    const std::vector<double> values = hdf5::read_reals(dataset);
    const std::vector<hsize_t> shape = hdf5::shape_of(dataset);
    const std::size_t columns = shape.size() == 2 && shape[1] == 3 ? 3 : 1;
    ProbeSummary probe{name,
                       hdf5::get_text(dataset, "kind"),
                       hdf5::get_text(dataset, "units"),
                       values.size() / columns,
                       NAN,
                       NAN,
                       columns,
                       values};
    for (std::size_t k = 0; k < values.size(); k += columns) {
        const double value =
            columns == 1 ? values[k] : std::hypot(values[k], values[k + 1], values[k + 2]);
        probe.least = std::fmin(probe.least, value);
        probe.most = std::fmax(probe.most, value);
    }
    return probe;
}

RunSummary summarise(hid_t file, const std::string& path) {
    if (!hdf5::has_attribute(file, "format_version"))
        throw InputError(path, "this HDF5 file is not a Springtide run.");
    RunSummary run;
    run.format_version = hdf5::get_integer(file, "format_version");
    if (run.format_version > run_format_version) {
        throw InputError(
            path,
            fmt::format(
                "it has format version {}, and this Springtide reads up to {}. Use a newer one.",
                run.format_version, run_format_version));
    }
    for (const char* name : {"springtide_version", "command", "backend", "device", "accumulate",
                             "precision", "status"}) {
        run.texts[name] = hdf5::get_text(file, name);
    }
    run.steps = hdf5::get_integer(file, "steps");
    run.lost = hdf5::get_integer(file, "lost");
    run.dimensions = int(hdf5::get_integer(file, "dimensions"));
    run.spacing = hdf5::get_real(file, "spacing");

    const std::vector<double> times = hdf5::read_reals(hdf5::open(file, "VTKHDF/Steps/Values"));
    const std::vector<double> counts = hdf5::read_reals(hdf5::open(file, "VTKHDF/NumberOfPoints"));
    run.frames = times.size();
    run.time = times.empty() ? 0 : times.back();
    run.particles = counts.empty() ? 0 : std::size_t(counts.front());
    run.objects = hdf5::read_names(hdf5::open(file, "objects/name"));
    run.walls = hdf5::read_names(hdf5::open(file, "objects/walls/name"));
    const hdf5::Handle probes = hdf5::open(file, "probes");
    run.probe_times = hdf5::read_reals(hdf5::open(probes, "time"));
    for (const std::string& name : hdf5::members_of(probes)) {
        if (name != "time") run.probes.push_back(summarise_probe(hdf5::open(probes, name), name));
    }
    return run;
}

}  // namespace

RunSummary summarise_run(const std::filesystem::path& path) {
    try {
        return summarise(hdf5::open_file(path.string()), path.string());
    } catch (const hdf5::Error& error) {
        const std::string reason = error.what();
        const bool locked = reason == "Resource temporarily unavailable";
        throw InputError(path.string(), locked ? "a run is still writing it."
                                               : "cannot read it as a run: " + reason + ".");
    }
}

}  // namespace springtide
