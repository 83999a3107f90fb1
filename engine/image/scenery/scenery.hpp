// What the renderer draws: the shapes that last through a run, and the state at one moment. Both
// come from a model or from a run file. This knows no device.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// Run files hold these numbers.
enum class PartKind : std::uint8_t { fluid, soft, rigid, cloth, network, wall, container };

struct Part {
    std::string name;
    PartKind kind = PartKind::fluid;
    double density = 0;     // of a fluid at rest, kg/m³
    bool textured = false;  // whether its triangles have texture coordinates
};

// A vertex of the mesh that a soft body or cloth wears. It lies at a weighted sum of the points of
// solids. The weights add up to 1, the greatest is first, and those of a vertex that is outside the
// body's cells may be negative.
struct SkinVertex {
    std::array<std::uint32_t, 8> points;
    std::array<double, 8> weights;
};

// The texture coordinates u and v of each corner of a triangle in turn.
using TriangleTexture = std::array<float, 6>;

struct Scenery {
    int dimensions = 3;
    double spacing = 0;       // m
    double coarseness = 1;    // Over 1, each particle of fluid that is drawn stands for several.
    std::vector<Part> parts;  // the objects, and then the walls
    Bounds bounds;            // of what a picture should show at the start, and of walls' paths
    Vector grid_corner = Vector::Zero();  // of the simulation's grid, m
    Vector cell_widths = Vector::Zero();  // m; zero if they are not known

    // The points of solids in order of id, then the vertices of skins, and then those of rigid
    // bodies and walls, where the scene puts them. In 2-D, triangles fill the shapes.
    std::uint64_t first_id = 0;
    std::uint32_t solid_points = 0;
    std::vector<Vector> points;  // m
    std::vector<std::uint32_t> point_parts;
    std::vector<std::array<std::uint32_t, 3>> triangles;  // A container's face inwards.
    std::vector<std::array<std::uint32_t, 2>> edges;      // of containers
    std::vector<std::array<std::uint32_t, 2>> springs;    // in order of object
    std::vector<double> rest_lengths;                     // m
    std::vector<SkinVertex> skin;          // for the points that follow those of solids
    std::vector<TriangleTexture> texture;  // for each triangle; empty if no part is textured

    [[nodiscard]] double fluid_spacing() const { return coarseness * spacing; }
    [[nodiscard]] std::size_t first_rigid_vertex() const { return solid_points + skin.size(); }
    [[nodiscard]] std::size_t count_of(PartKind kind) const {
        return std::size_t(std::count_if(parts.begin(), parts.end(),
                                         [&](const Part& part) { return part.kind == kind; }));
    }
    [[nodiscard]] std::size_t walls() const {
        return count_of(PartKind::wall) + count_of(PartKind::container);
    }
    std::uint32_t add_point(const Vector& point, std::size_t part) {
        points.push_back(point);
        point_parts.push_back(std::uint32_t(part));
        return std::uint32_t(points.size() - 1);
    }
};

using WallPoses = std::vector<Eigen::Isometry3d>;  // from where each wall started

struct Moment {
    double time = 0;  // s
    Particles particles;
    std::vector<double> pressure;  // Pa; empty with no fluid
    WallPoses walls;               // empty if none moves
};

// It leaves the grid unknown.
Scenery scenery_of(const Model& model);
// `latest` is from the solver, where there is one.
WallPoses wall_poses_at(const Model& model, double time, const Motions& latest = {});
Moment moment_of(const Model& model, double time, Particles state);

}  // namespace springtide
