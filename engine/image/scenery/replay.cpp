#include "engine/image/scenery/replay.hpp"

#include <sstream>

#include "engine/base/errors.hpp"
#include "engine/image/scenery/scenery_file.hpp"
#include "engine/io/hdf5/hdf5_rows.hpp"
#include "engine/io/run/run_format.hpp"
#include "engine/io/run/run_summary.hpp"

namespace springtide {
namespace {

bool has(hid_t file, const char* path) { return H5Lexists(file, path, H5P_DEFAULT) > 0; }

// Those of a frame that one rank reads.
struct FrameRows {
    FrameRows(hid_t of_grid, std::size_t frame, const Scenery& scenery, const Ranks& ranks)
        : grid(of_grid),
          first(hsize_t(hdf5::rows_of<std::int64_t>(grid, "Steps/PointOffsets", 1, frame)[0])),
          count(hsize_t(hdf5::rows_of<std::int64_t>(grid, "NumberOfPoints", 1, frame)[0])) {
        if (!ranks.several()) return;
        const hsize_t most = std::min<hsize_t>(count, scenery.solid_points);
        for (const std::uint32_t object :
             hdf5::rows_of<std::uint32_t>(grid, "PointData/object", most, first + count - most))
            solids += hsize_t(object >= scenery.count_of(PartKind::fluid));
        first_solid = first + count - solids;
        const auto [begin, end] = ranks.share_of(count - solids);
        first += begin;
        count = end - begin;
    }

    template <class Row, class Number = Row>
    [[nodiscard]] std::vector<Row> read(const std::string& name) const {
        std::vector<Row> rows = hdf5::rows_of<Row, Number>(grid, name, count, first);
        if (solids == 0) return rows;
        const std::vector<Row> more = hdf5::rows_of<Row, Number>(grid, name, solids, first_solid);
        rows.insert(rows.end(), more.begin(), more.end());
        return rows;
    }

    hid_t grid;
    hsize_t first, count;
    hsize_t first_solid = 0, solids = 0;  // where they do not follow on from those
};

}  // namespace

Replay::Replay(const std::filesystem::path& path) : path_(path.string()) {
    const RunSummary run = summarise_run(path);
    if (run.frames == 0) throw InputError(path_, "it has no frames.");
    scenery_.dimensions = run.dimensions;
    scenery_.spacing = run.spacing;
    for (const std::string& name : run.objects) scenery_.parts.push_back({name, PartKind::fluid});
    for (const std::string& name : run.walls) scenery_.parts.push_back({name, PartKind::container});
    reading_run(path_, [&] {
        const hid_t file = file_.emplace(hdf5::open_file(path_));
        times_ = hdf5::rows_of<double>(file, "VTKHDF/Steps/Values");
        scene_text_ = hdf5::get_text(file, "scene");
        std::istringstream lines(hdf5::get_text(file, "overrides"));
        for (std::string line; std::getline(lines, line);) overrides_.push_back(line);
        if (has(file, "scenery")) {
            read_scenery(file, scenery_);
        } else {
            guess_scenery(file, read_frame(0, Ranks::alone()).particles, scenery_);
        }
        check_scenery(scenery_);
    });
}

Moment Replay::read_frame(std::size_t index, const Ranks& ranks) const {
    const hid_t file = *file_;
    const hdf5::Handle grid = hdf5::open(file, "VTKHDF");
    const FrameRows rows(grid, index, scenery_, ranks);
    Moment moment;
    moment.time = times_.at(index);
    Particles& state = moment.particles;
    state.id = rows.read<std::uint64_t>("PointData/id");
    state.object = rows.read<std::uint32_t>("PointData/object");
    state.mass = rows.read<double>("PointData/mass");
    state.position = rows.read<Vector, double>("Points");
    state.velocity = rows.read<Vector, double>("PointData/velocity");
    state.density.resize(state.id.size());
    if (has(grid, "PointData/density")) {
        state.density = rows.read<double>("PointData/density");
        moment.pressure = rows.read<double>("PointData/pressure");
    }
    if (has(grid, "PointData/stress")) state.stress = rows.read<Stress, double>("PointData/stress");
    if (has(grid, "PointData/vorticity"))
        state.vorticity = rows.read<Vector, double>("PointData/vorticity");
    if (has(grid, "PointData/viscosity"))
        state.viscosity = rows.read<double>("PointData/viscosity");
    const std::size_t walls = scenery_.walls();
    for (const std::uint32_t object : state.object)
        if (object >= scenery_.parts.size() - walls) hdf5::require_fit(false, "PointData/object");

    if (has(file, "broken_springs")) {
        const double broken =
            hdf5::rows_of<double>(file, "diagnostics/broken_springs", 1, index)[0];
        hdf5::require_fit(broken >= 0 && broken <= double(scenery_.springs.size()),
                          "broken_springs");
        state.broken_springs =
            hdf5::rows_of<std::uint32_t>(file, "broken_springs", hsize_t(broken));
        std::sort(state.broken_springs.begin(), state.broken_springs.end());
    }
    if (!has(file, "wall_poses")) return moment;
    const auto shifts = hdf5::read_rows(hdf5::open(file, "wall_poses/translation"), index, 1);
    const auto turns = hdf5::read_rows(hdf5::open(file, "wall_poses/rotation"), index, 1);
    hdf5::require_fit(shifts.size() == 3 * walls && turns.size() == 4 * walls, "wall_poses");
    for (std::size_t k = 0; k < walls; ++k) {
        moment.walls.push_back(Eigen::Translation3d(Vector(&shifts[3 * k])) *
                               Eigen::Quaterniond(&turns[4 * k]));
    }
    return moment;
}

Moment Replay::frame(std::size_t index, const Ranks& ranks) const {
    return reading_run(path_, [&] { return read_frame(index, ranks); });
}

}  // namespace springtide
