#include "engine/image/scenery/scenery_file.hpp"

#include <algorithm>
#include <numeric>

#include "engine/io/hdf5/hdf5_rows.hpp"

namespace springtide {
namespace {

template <class Number>
void write_rows(hid_t group, const char* name, hid_t type, const char* units, hsize_t columns,
                const void* values, std::size_t rows) {
    hdf5::Series(group, name, type, units, columns, std::clamp<hsize_t>(rows, 1, 1U << 16U))
        .append(static_cast<const Number*>(values), rows);
}

template <class Row>
void write_indices(hid_t group, const char* name, const std::vector<Row>& rows) {
    write_rows<std::uint32_t>(group, name, H5T_STD_U32LE, "1", hdf5::columns_of<Row, std::uint32_t>,
                              rows.data(), rows.size());
}

void write_vectors(hid_t group, const char* name, const std::vector<Vector>& rows) {
    write_rows<double>(group, name, H5T_IEEE_F64LE, "m", 3, rows.data(), rows.size());
}

using SkinPoints = decltype(SkinVertex::points);
using SkinWeights = decltype(SkinVertex::weights);

// A scenery that has no skin, or no texture coordinates, leaves out their datasets.
void write_meshes(hid_t group, const Scenery& scenery) {
    if (!scenery.skin.empty()) {
        std::vector<SkinPoints> points;
        std::vector<SkinWeights> weights;
        for (const SkinVertex& vertex : scenery.skin) {
            points.push_back(vertex.points);
            weights.push_back(vertex.weights);
        }
        write_indices(group, "skin_points", points);
        write_rows<double>(group, "skin_weights", H5T_IEEE_F64LE, "1", 8, weights.data(),
                           weights.size());
    }
    if (scenery.texture.empty()) return;
    std::vector<std::uint32_t> textured(scenery.parts.size());
    std::ranges::transform(scenery.parts, textured.begin(), &Part::textured);
    write_indices(group, "textured", textured);
    write_rows<float>(group, "texture", H5T_IEEE_F32LE, "1", 6, scenery.texture.data(),
                      scenery.texture.size());
}

void read_meshes(hid_t group, Scenery& scenery) {
    if (H5Lexists(group, "skin_points", H5P_DEFAULT) > 0) {
        const auto points = hdf5::rows_of<SkinPoints, std::uint32_t>(group, "skin_points");
        const auto weights =
            hdf5::rows_of<SkinWeights, double>(group, "skin_weights", points.size());
        for (std::size_t k = 0; k < points.size(); ++k)
            scenery.skin.push_back({points[k], weights[k]});
    }
    if (H5Lexists(group, "texture", H5P_DEFAULT) <= 0) return;
    scenery.texture =
        hdf5::rows_of<TriangleTexture, float>(group, "texture", scenery.triangles.size());
    const auto textured = hdf5::rows_of<std::uint32_t>(group, "textured", scenery.parts.size());
    for (std::size_t k = 0; k < textured.size(); ++k) scenery.parts[k].textured = textured[k] != 0;
}

}  // namespace

void write_scenery(hid_t file, const Scenery& scenery) {
    const hdf5::Handle group = hdf5::create_group(file, "scenery");
    hdf5::set_integer(group, "first_id", std::int64_t(scenery.first_id));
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
    write_meshes(group, scenery);
}

void read_scenery(hid_t file, Scenery& scenery) {
    const hdf5::Handle group = hdf5::open(file, "scenery");
    scenery.first_id = std::uint64_t(hdf5::get_integer(group, "first_id"));
    scenery.solid_points = std::uint32_t(hdf5::get_integer(group, "solid_points"));
    const auto kinds = hdf5::rows_of<std::uint32_t>(group, "kind", scenery.parts.size());
    const auto densities = hdf5::rows_of<double>(group, "density", scenery.parts.size());
    for (std::size_t k = 0; k < kinds.size(); ++k) {
        Part& part = scenery.parts[k];
        hdf5::require_fit(
            kinds[k] <= std::uint32_t(PartKind::container) &&
                (PartKind(kinds[k]) >= PartKind::wall) == (part.kind >= PartKind::wall),
            "kind");
        part = {part.name, PartKind(kinds[k]), densities[k]};
    }
    const auto bounds = hdf5::rows_of<Vector, double>(group, "bounds", 2);
    const auto grid = hdf5::rows_of<Vector, double>(group, "grid", 2);
    scenery.bounds = {bounds[0], bounds[1]};
    scenery.grid_corner = grid[0];
    scenery.cell_widths = grid[1];
    scenery.points = hdf5::rows_of<Vector, double>(group, "points");
    scenery.point_parts = hdf5::rows_of<std::uint32_t>(group, "part", scenery.points.size());
    scenery.triangles =
        hdf5::rows_of<std::array<std::uint32_t, 3>, std::uint32_t>(group, "triangles");
    scenery.edges = hdf5::rows_of<std::array<std::uint32_t, 2>, std::uint32_t>(group, "edges");
    scenery.springs = hdf5::rows_of<std::array<std::uint32_t, 2>, std::uint32_t>(group, "springs");
    scenery.rest_lengths = hdf5::rows_of<double>(group, "rest_length", scenery.springs.size());
    read_meshes(group, scenery);
}

void guess_scenery(hid_t file, const Particles& start, Scenery& scenery) {
    for (std::size_t row = 0; row < start.size(); ++row) {
        scenery.bounds.extend(start.position[row]);
        Part& part = scenery.parts[start.object[row]];
        if (start.density[row] > 0) {
            if (part.density == 0) part.density = 50 * std::round(start.density[row] / 50);
            continue;
        }
        part.kind = PartKind::network;
        if (scenery.solid_points++ == 0) scenery.first_id = start.id[row];
        scenery.add_point(start.position[row], start.object[row]);
    }

    // Each point of a wall becomes a tile that overlaps the next, or in 2-D a stroke.
    const auto points = hdf5::rows_of<Vector, double>(file, "objects/walls/points");
    const auto normals = hdf5::rows_of<Vector, double>(file, "objects/walls/normal", points.size());
    const auto owners = hdf5::rows_of<std::uint32_t>(file, "objects/walls/wall", points.size());
    const std::size_t objects = scenery.parts.size() - scenery.walls();
    for (std::size_t k = 0; k < points.size(); ++k) {
        if (normals[k].isZero(0)) continue;
        scenery.bounds.extend(points[k]);
        const bool flat = scenery.dimensions == 2;
        const Vector u = 0.7 * scenery.spacing *
                         (flat ? normals[k].cross(Vector::UnitY()) : normals[k].unitOrthogonal());
        const Vector v = flat ? Vector::Zero() : normals[k].cross(u);
        const std::uint32_t first = scenery.add_point(points[k] - u - v, objects + owners[k]);
        scenery.add_point(points[k] + u + v, objects + owners[k]);
        if (flat) {
            scenery.edges.push_back({first, first + 1});
            continue;
        }
        scenery.add_point(points[k] + u - v, objects + owners[k]);
        scenery.add_point(points[k] - u + v, objects + owners[k]);
        scenery.triangles.push_back({first, first + 2, first + 1});
        scenery.triangles.push_back({first, first + 1, first + 3});
    }
}

void check_scenery(const Scenery& all) {
    const auto within = [](const auto& rows, std::size_t count) {
        return std::all_of(rows.begin(), rows.end(), [&](const auto& row) {
            return *std::max_element(row.begin(), row.end()) < count;
        });
    };
    hdf5::require_fit(
        all.spacing > 0 && all.spacing < never && (all.dimensions == 2 || all.dimensions == 3),
        "the spacing or the number of dimensions");
    hdf5::require_fit(!all.bounds.isEmpty() && all.bounds.diagonal().allFinite() &&
                          all.first_rigid_vertex() <= all.points.size() &&
                          within(all.triangles, all.points.size()) &&
                          within(all.edges, all.points.size()) &&
                          within(all.springs, all.solid_points),
                      "the scenery");
    for (std::size_t k = 0; k < all.points.size(); ++k)
        hdf5::require_fit(all.point_parts[k] < all.parts.size() && all.points[k].allFinite(),
                          "the scenery");
    for (const SkinVertex& vertex : all.skin) {
        const double total = std::reduce(vertex.weights.begin(), vertex.weights.end());
        hdf5::require_fit(
            std::ranges::max(vertex.points) < all.solid_points && std::abs(total - 1) < 1e-6,
            "the scenery's skin");
    }
}

}  // namespace springtide
