#include "engine/image/render/replay.hpp"

#include <fmt/core.h>

#include <sstream>

#include "engine/io/run_summary.hpp"
#include "engine/model/errors.hpp"

namespace springtide {
namespace {

template <class Number>
void write_rows(hid_t group, const char* name, hid_t type, const char* units, hsize_t columns,
                const void* values, std::size_t rows) {
    hdf5::Series(group, name, type, units, columns, std::clamp<hsize_t>(rows, 1, 1U << 16U))
        .append(static_cast<const Number*>(values), rows);
}

template <class Row, class Number>
constexpr hsize_t columns_of = sizeof(Row) / sizeof(Number);  // NOLINT(bugprone-sizeof-expression)

template <class Row>
void write_indices(hid_t group, const char* name, const std::vector<Row>& rows) {
    write_rows<std::uint32_t>(group, name, H5T_STD_U32LE, "1", columns_of<Row, std::uint32_t>,
                              rows.data(), rows.size());
}

void write_vectors(hid_t group, const char* name, const std::vector<Vector>& rows) {
    write_rows<double>(group, name, H5T_IEEE_F64LE, "m", 3, rows.data(), rows.size());
}

// Rows of one or more numbers each: all of them, or so many from `first`.
template <class Row, class Number = Row>
std::vector<Row> read(hid_t file, const std::string& name, std::optional<hsize_t> count = {},
                      hsize_t first = 0) {
    constexpr hsize_t columns = columns_of<Row, Number>;
    const hdf5::Handle dataset = hdf5::open(file, name);
    std::vector<hsize_t> shape = hdf5::shape_of(dataset);
    hdf5::require_fit(shape.size() == (columns == 1 ? 1 : 2) &&
                          (columns == 1 || shape[1] == columns) && first <= shape[0] &&
                          count.value_or(0) <= shape[0] - first,
                      name);
    shape[0] = count.value_or(shape[0]);
    std::vector<Row> rows(shape[0]);
    if (rows.empty()) return rows;
    const std::array<hsize_t, 2> start{first, 0};
    const hdf5::Handle stored(H5Dget_space(dataset));
    const hdf5::Handle wanted(H5Screate_simple(int(shape.size()), shape.data(), nullptr));
    if (H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr) <
            0 ||
        H5Dread(dataset, hdf5::type_of<Number>(), wanted, stored, H5P_DEFAULT, rows.data()) < 0)
        throw hdf5::Error(name + " is damaged");
    return rows;
}

bool has(hid_t file, const char* path) { return H5Lexists(file, path, H5P_DEFAULT) > 0; }

template <class Read>
auto reading(const std::string& path, Read read_it) {
    try {
        return read_it();
    } catch (const hdf5::Error& error) {
        throw InputError(path, fmt::format("cannot read it as a run: {}.", error.what()));
    }
}

}  // namespace

void write_scenery(hid_t file, const Scenery& scenery) {
    const hdf5::Handle group = hdf5::create_group(file, "scenery");
    hdf5::set_integer(group, "first_id", scenery.first_id);
    hdf5::set_integer(group, "solid_points", scenery.solid_points);
    std::vector<std::uint32_t> kinds;
    std::vector<double> densities;
    for (const Part& part : scenery.parts) {
        kinds.push_back(std::uint32_t(part.kind));
        densities.push_back(part.density);
    }
    write_indices(group, "kind", kinds);
    write_rows<double>(group, "density", H5T_IEEE_F64LE, "kg/m^3", 1, densities.data(),
                       kinds.size());
    write_vectors(group, "bounds", {scenery.bounds.min(), scenery.bounds.max()});
    write_vectors(group, "grid", {scenery.grid_corner, scenery.cell_widths});
    write_vectors(group, "points", scenery.points);
    write_indices(group, "part", scenery.point_parts);
    write_indices(group, "triangles", scenery.triangles);
    write_indices(group, "edges", scenery.edges);
    write_indices(group, "springs", scenery.springs);
    write_rows<double>(group, "rest_length", H5T_IEEE_F32LE, "m", 1, scenery.rest_lengths.data(),
                       scenery.rest_lengths.size());
}

Replay::Replay(const std::filesystem::path& path) : path_(path.string()) {
    const RunSummary run = summarise_run(path);
    if (run.frames == 0) throw InputError(path_, "it has no frames.");
    scenery_.dimensions = run.dimensions;
    scenery_.spacing = run.spacing;
    for (const std::string& name : run.objects) scenery_.parts.push_back({name, PartKind::fluid});
    for (const std::string& name : run.walls) scenery_.parts.push_back({name, PartKind::container});
    reading(path_, [&] {
        const hid_t file = file_.emplace(hdf5::open_file(path_));
        times_ = read<double>(file, "VTKHDF/Steps/Values");
        scene_text_ = hdf5::get_text(file, "scene");
        std::istringstream lines(hdf5::get_text(file, "overrides"));
        for (std::string line; std::getline(lines, line);) overrides_.push_back(line);
        if (has(file, "scenery")) {
            read_scenery();
        } else {
            guess_scenery();
        }
        check_scenery();
    });
}

void Replay::read_scenery() {
    const hdf5::Handle group = hdf5::open(*file_, "scenery");
    scenery_.first_id = std::uint32_t(hdf5::get_integer(group, "first_id"));
    scenery_.solid_points = std::uint32_t(hdf5::get_integer(group, "solid_points"));
    const auto kinds = read<std::uint32_t>(group, "kind", scenery_.parts.size());
    const auto densities = read<double>(group, "density", scenery_.parts.size());
    for (std::size_t k = 0; k < kinds.size(); ++k) {
        Part& part = scenery_.parts[k];
        hdf5::require_fit(
            kinds[k] <= std::uint32_t(PartKind::container) &&
                (PartKind(kinds[k]) >= PartKind::wall) == (part.kind >= PartKind::wall),
            "kind");
        part = {part.name, PartKind(kinds[k]), densities[k]};
    }
    const auto bounds = read<Vector, double>(group, "bounds", 2);
    const auto grid = read<Vector, double>(group, "grid", 2);
    scenery_.bounds = {bounds[0], bounds[1]};
    scenery_.grid_corner = grid[0];
    scenery_.cell_widths = grid[1];
    scenery_.points = read<Vector, double>(group, "points");
    scenery_.point_parts = read<std::uint32_t>(group, "part", scenery_.points.size());
    scenery_.triangles = read<std::array<std::uint32_t, 3>, std::uint32_t>(group, "triangles");
    scenery_.edges = read<std::array<std::uint32_t, 2>, std::uint32_t>(group, "edges");
    scenery_.springs = read<std::array<std::uint32_t, 2>, std::uint32_t>(group, "springs");
    scenery_.rest_lengths = read<double>(group, "rest_length", scenery_.springs.size());
}

void Replay::guess_scenery() {
    const Particles start = read_frame(0).particles;
    for (std::size_t row = 0; row < start.size(); ++row) {
        scenery_.bounds.extend(start.position[row]);
        Part& part = scenery_.parts[start.object[row]];
        if (start.density[row] > 0) {
            if (part.density == 0) part.density = 50 * std::round(start.density[row] / 50);
            continue;
        }
        part.kind = PartKind::network;
        if (scenery_.solid_points++ == 0) scenery_.first_id = start.id[row];
        scenery_.add_point(start.position[row], start.object[row]);
    }

    // Each point of a wall becomes a tile that overlaps the next, or in 2-D a stroke.
    const auto points = read<Vector, double>(*file_, "objects/walls/points");
    const auto normals = read<Vector, double>(*file_, "objects/walls/normal", points.size());
    const auto owners = read<std::uint32_t>(*file_, "objects/walls/wall", points.size());
    const std::size_t objects = scenery_.parts.size() - scenery_.walls();
    for (std::size_t k = 0; k < points.size(); ++k) {
        if (normals[k].isZero(0)) continue;
        scenery_.bounds.extend(points[k]);
        const bool flat = scenery_.dimensions == 2;
        const Vector u = 0.7 * scenery_.spacing *
                         (flat ? normals[k].cross(Vector::UnitY()) : normals[k].unitOrthogonal());
        const Vector v = flat ? Vector::Zero() : normals[k].cross(u);
        const std::uint32_t first = scenery_.add_point(points[k] - u - v, objects + owners[k]);
        scenery_.add_point(points[k] + u + v, objects + owners[k]);
        if (flat) {
            scenery_.edges.push_back({first, first + 1});
            continue;
        }
        scenery_.add_point(points[k] + u - v, objects + owners[k]);
        scenery_.add_point(points[k] - u + v, objects + owners[k]);
        scenery_.triangles.push_back({first, first + 2, first + 1});
        scenery_.triangles.push_back({first, first + 1, first + 3});
    }
}

// Kernels trust these indices.
void Replay::check_scenery() const {
    const Scenery& all = scenery_;
    const auto within = [](const auto& rows, std::size_t count) {
        return std::all_of(rows.begin(), rows.end(), [&](const auto& row) {
            return *std::max_element(row.begin(), row.end()) < count;
        });
    };
    hdf5::require_fit(
        all.spacing > 0 && all.spacing < never && (all.dimensions == 2 || all.dimensions == 3),
        "the spacing or the number of dimensions");
    hdf5::require_fit(
        !all.bounds.isEmpty() && all.bounds.diagonal().allFinite() &&
            all.solid_points <= all.points.size() && within(all.triangles, all.points.size()) &&
            within(all.edges, all.points.size()) && within(all.springs, all.solid_points),
        "the scenery");
    for (std::size_t k = 0; k < all.points.size(); ++k)
        hdf5::require_fit(all.point_parts[k] < all.parts.size() && all.points[k].allFinite(),
                          "the scenery");
}

Moment Replay::read_frame(std::size_t index) const {
    const hid_t file = *file_;
    const hdf5::Handle grid = hdf5::open(file, "VTKHDF");
    const auto first = hsize_t(read<std::int64_t>(grid, "Steps/PointOffsets", 1, index)[0]);
    const auto rows = hsize_t(read<std::int64_t>(grid, "NumberOfPoints", 1, index)[0]);
    Moment moment;
    moment.time = times_.at(index);
    Particles& state = moment.particles;
    state.id = read<std::uint32_t>(grid, "PointData/id", rows, first);
    state.object = read<std::uint32_t>(grid, "PointData/object", rows, first);
    state.mass = read<double>(grid, "PointData/mass", rows, first);
    state.position = read<Vector, double>(grid, "Points", rows, first);
    state.velocity = read<Vector, double>(grid, "PointData/velocity", rows, first);
    state.density.resize(rows);
    if (has(grid, "PointData/density")) {
        state.density = read<double>(grid, "PointData/density", rows, first);
        moment.pressure = read<double>(grid, "PointData/pressure", rows, first);
    }
    const std::size_t walls = scenery_.walls();
    for (const std::uint32_t object : state.object)
        if (object >= scenery_.parts.size() - walls) hdf5::require_fit(false, "PointData/object");

    if (has(file, "broken_springs")) {
        const double broken = read<double>(file, "diagnostics/broken_springs", 1, index)[0];
        hdf5::require_fit(broken >= 0 && broken <= double(scenery_.springs.size()),
                          "broken_springs");
        state.broken_springs = read<std::uint32_t>(file, "broken_springs", hsize_t(broken));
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

Moment Replay::frame(std::size_t index) const {
    return reading(path_, [&] { return read_frame(index); });
}

}  // namespace springtide
