#include "engine/meshing/run_meshes.hpp"

#include <numeric>

#include "engine/image/scenery/posed.hpp"

namespace springtide {
namespace {

// In the order of PartKind.
constexpr std::array<std::array<float, 4>, 7> part_colours{{{0.1F, 0.35F, 0.8F, 0.7F},
                                                            {0.8F, 0.25F, 0.15F, 1},
                                                            {0.8F, 0.55F, 0.15F, 1},
                                                            {0.6F, 0.15F, 0.3F, 1},
                                                            {0.1F, 0.1F, 0.1F, 1},
                                                            {0.5F, 0.5F, 0.5F, 1},
                                                            {0.7F, 0.7F, 0.7F, 1}}};

}  // namespace

RunMeshes::RunMeshes(const Scenery& scenery, MeshChoice choice, ComputeDevice* device,
                     const Moment& last)
    : scenery_(scenery), choice_(std::move(choice)), cells_(scenery.parts.size()) {
    if (device != nullptr) surface_.emplace(*device, scenery.spacing, scenery.dimensions);
    sort_cells();
    const std::vector<Vector> points = posed(scenery, last).points;
    for (std::size_t k = 0; k < points.size(); ++k)
        cells_[scenery.point_parts[k]].loses_cells |= !points[k].allFinite();
    for (PartCells& cells : cells_) {
        cells.loses_cells |= std::ranges::any_of(cells.springs, [&](std::uint32_t spring) {
            return std::ranges::binary_search(last.particles.broken_springs, spring);
        });
    }
}

void RunMeshes::sort_cells() {
    const auto part_at = [&](std::uint32_t point) { return scenery_.point_parts[point]; };
    // In 2-D a container's triangles are a backdrop for pictures, which would cover the fluid.
    const auto is_outline = [&](std::size_t part) {
        return scenery_.dimensions == 2 && scenery_.parts[part].kind == PartKind::container;
    };
    for (std::uint32_t k = 0; k < scenery_.triangles.size(); ++k) {
        const std::uint32_t part = part_at(scenery_.triangles[k][0]);
        if (!is_outline(part)) cells_[part].triangles.push_back(k);
    }
    for (std::uint32_t k = 0; k < scenery_.edges.size(); ++k) {
        const std::uint32_t part = part_at(scenery_.edges[k][0]);
        if (is_outline(part)) cells_[part].edges.push_back(k);
    }
    for (std::uint32_t k = 0; k < scenery_.springs.size(); ++k) {
        PartCells& cells = cells_[part_at(scenery_.springs[k][0])];
        if (cells.triangles.empty()) cells.springs.push_back(k);
    }
    // A skin keeps all of its vertices, so that they keep their numbers.
    for (std::uint32_t k = 0; k < scenery_.first_rigid_vertex(); ++k) {
        PartCells& cells = cells_[part_at(k)];
        if (k >= scenery_.solid_points || cells.triangles.empty()) cells.kept_points.push_back(k);
    }
}

PartMask RunMeshes::only(std::size_t part) const {
    PartMask parts(scenery_.parts.size());
    parts.at(part) = true;
    return parts;
}

ExportMesh RunMeshes::named(ExportMesh mesh, std::size_t part) const {
    const PartKind kind = scenery_.parts[part].kind;
    mesh.name = scenery_.parts[part].name;
    mesh.object = std::uint32_t(part);
    mesh.colour = part_colours.at(std::size_t(kind));
    // A container is seen from within alone, so that it hides nothing.
    mesh.two_sided = kind != PartKind::container && kind != PartKind::fluid;
    return mesh;
}

ExportMesh RunMeshes::particles_of(std::size_t part, const Moment& moment) const {
    const Particles& state = moment.particles;
    const ParticleRows rows = rows_of_parts(state, only(part));
    const bool fluid = scenery_.parts[part].kind == PartKind::fluid;
    ExportMesh mesh = named({}, part);
    if (!fluid || surface_) mesh.name += " particles";
    mesh.points = rows_at<Vector>(state.position.data(), rows);
    // Mesh formats have 32 bits for an id.
    if (std::ranges::none_of(rows, [&](std::size_t row) { return state.id[row] >> 32U != 0; }))
        mesh.ids = rows_at<std::uint32_t>(state.id.data(), rows);
    mesh.dots.resize(rows.size());
    std::iota(mesh.dots.begin(), mesh.dots.end(), 0U);
    if (fluid) {
        mesh.fields = fluid_cloud(moment, rows, choice_.extras, true).fields;
    } else {
        mesh.fields.push_back(field_at("velocity", "m/s", state.velocity, rows));
        if (choice_.extras.stress) {
            mesh.fields.push_back(field_at("stress", "Pa", state.stress, rows));
            add_von_mises(mesh.fields);
        }
    }
    mesh.fields.push_back(
        field_at("mass", scenery_.dimensions == 2 ? "kg per m" : "kg", state.mass, rows));
    return mesh;
}

ExportMesh RunMeshes::shape_of(std::size_t part, const std::vector<Vector>& points,
                               const std::vector<std::uint32_t>& broken,
                               std::vector<std::uint32_t>& sources) const {
    const PartCells& cells = cells_[part];
    const auto is_there = [&](std::uint32_t point) { return points[point].allFinite(); };
    ExportMesh mesh = named({}, part);
    mesh.textured = scenery_.parts[part].textured;
    for (const std::uint32_t k : cells.triangles) {
        if (!std::ranges::all_of(scenery_.triangles[k], is_there)) continue;
        mesh.triangles.push_back(scenery_.triangles[k]);
        if (mesh.textured) mesh.texture.push_back(scenery_.texture.at(k));
    }
    for (const std::uint32_t k : cells.edges) mesh.lines.push_back(scenery_.edges[k]);
    for (const std::uint32_t k : cells.springs) {
        if (std::ranges::all_of(scenery_.springs[k], is_there) &&
            !std::ranges::binary_search(broken, k))
            mesh.lines.push_back(scenery_.springs[k]);
    }
    const auto each_corner = [&](const auto& visit) {
        for (auto& corners : mesh.triangles) std::ranges::for_each(corners, visit);
        for (auto& ends : mesh.lines) std::ranges::for_each(ends, visit);
    };

    // The points keep the scenery's order.
    sources.clear();
    std::ranges::copy_if(cells.kept_points, std::back_inserter(sources), is_there);
    each_corner([&](std::uint32_t corner) { sources.push_back(corner); });
    if (sources.empty()) return mesh;
    const auto [first, last] = std::ranges::minmax(sources);
    constexpr std::uint32_t unused = std::numeric_limits<std::uint32_t>::max();
    std::vector<std::uint32_t> numbers(last - first + 1, unused);
    for (const std::uint32_t point : sources) numbers[point - first] = 0;
    sources.clear();
    for (std::uint32_t k = 0; k < numbers.size(); ++k) {
        if (numbers[k] == unused) continue;
        numbers[k] = std::uint32_t(sources.size());
        sources.push_back(first + k);
    }
    std::vector<bool> in_a_cell(sources.size());
    each_corner([&, offset = first](std::uint32_t& corner) {
        corner = numbers[corner - offset];
        in_a_cell[corner] = true;
    });
    for (std::uint32_t k = 0; cells.triangles.empty() && k < sources.size(); ++k) {
        if (!in_a_cell[k]) mesh.dots.push_back(k);
    }
    mesh.points = rows_at<Vector>(points.data(), sources);
    return mesh;
}

// Fluids of one rest density mix, as an inlet's does with the pool, so they share a surface.
void RunMeshes::add_fluids(const Moment& moment, std::vector<ExportMesh>& meshes) {
    const PartMask fluids = of_kind(choice_.parts, scenery_, PartKind::fluid);
    PartMask left = fluids;
    for (std::size_t part = 0; part < fluids.size(); ++part) {
        if (fluids[part] && choice_.fluid_particles) meshes.push_back(particles_of(part, moment));
        if (!left[part] || !surface_) continue;
        PartMask alike(left.size());
        for (std::size_t k = part; k < left.size(); ++k) {
            alike[k] =
                left[k] && (k == part || scenery_.parts[k].density == scenery_.parts[part].density);
            if (alike[k]) left[k] = false;
        }
        const ParticleRows rows = rows_of_parts(moment.particles, alike);
        meshes.push_back(
            named(surface_->of(fluid_cloud(moment, rows, choice_.extras, false)), part));
    }
}

void RunMeshes::add_solids(const Moment& moment, std::vector<ExportMesh>& meshes) const {
    const Particles& state = moment.particles;
    const PosedScenery now = posed(scenery_, moment);
    const auto velocities = carried_to_points(scenery_, state, numbers_of(state.velocity), 3);
    std::vector<double> stresses;
    if (choice_.extras.stress && state.stress.size() == state.size())
        stresses = carried_to_points(scenery_, state, numbers_of(state.stress), 6);
    if (choice_.extras.stress) stresses.resize(6 * scenery_.points.size());

    std::vector<std::uint32_t> sources;
    for (std::size_t part = 0; part < cells_.size(); ++part) {
        const PartKind kind = scenery_.parts[part].kind;
        if (!choice_.parts[part] || kind == PartKind::fluid) continue;
        ExportMesh mesh = shape_of(part, now.points, state.broken_springs, sources);
        const bool stiff = kind == PartKind::rigid || kind >= PartKind::wall;
        const bool elastic = kind == PartKind::soft || kind == PartKind::cloth;
        if (!cells_[part].loses_cells) mesh.change = stiff ? MeshChange::pose : MeshChange::points;
        mesh.pose = now.poses[part];
        if (elastic && !mesh.triangles.empty()) smooth_normals(mesh);
        if (kind < PartKind::wall)
            mesh.fields.push_back(
                {"velocity", "m/s", 3, rows_at<float>(velocities.data(), sources, 3)});
        if (elastic && choice_.extras.stress) {
            mesh.fields.push_back({"stress", "Pa", 6, rows_at<float>(stresses.data(), sources, 6)});
            add_von_mises(mesh.fields);
        }
        meshes.push_back(std::move(mesh));
        // In 2-D a body's triangles already reach all of its points.
        if (kind == PartKind::soft && choice_.soft_particles && scenery_.dimensions == 3)
            meshes.push_back(particles_of(part, moment));
    }
}

std::vector<ExportMesh> RunMeshes::at(const Moment& moment) {
    std::vector<ExportMesh> meshes;
    add_fluids(moment, meshes);
    add_solids(moment, meshes);
    return meshes;
}

}  // namespace springtide
