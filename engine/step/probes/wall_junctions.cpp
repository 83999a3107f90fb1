#include "engine/step/probes/wall_junctions.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/model/fluid/smoothing_kernel.hpp"

namespace springtide {
namespace {

// A wall's faces as seen from a point, with their normals towards the fluid.
Faces faces_towards_fluid(const WallSolid& wall, const Vector& point) {
    Faces found = wall.region.closed_faces(point);
    for (std::size_t k = 0; wall.container && k < found.count; ++k)
        found.faces[k] = {-found.faces[k].distance, -found.faces[k].outward};
    return found;
}

// A point on the line where a face of each of two walls meet. The later wall's values come first.
struct Corner {
    Vector position;
    std::array<Vector, 2> normals;

    [[nodiscard]] Vector tangent() const { return normals[0].cross(normals[1]); }
    // Along one of the faces, away from the other.
    [[nodiscard]] Vector along(std::size_t face) const {
        const Vector& other = normals[1 - face];
        return (other - other.dot(normals[face]) * normals[face]).normalized();
    }
};

// The nearest corner of two faces that are seen from a point; none if they are nearly parallel.
std::optional<Corner> corner_of(const Vector& point, const Face& a, const Face& b) {
    const double cosine = a.outward.dot(b.outward);
    const double squared_sine = a.outward.cross(b.outward).squaredNorm();
    // Faces that look at each other across a sliver hold no fluid near their line.
    if (squared_sine < (cosine > 0 ? 0.0025 : 0.06)) return std::nullopt;
    const Vector move = (a.distance - cosine * b.distance) * a.outward +
                        (b.distance - cosine * a.distance) * b.outward;
    return Corner{point - move / squared_sine, {a.outward, b.outward}};
}

// Follows the junctions of one pair of walls, in steps of a spacing.
class JunctionTracer {
  public:
    JunctionTracer(const Model& model, std::size_t later, std::size_t earlier)
        : model_(model),
          walls_{later, earlier},
          spacing_(model.scene.simulation.spacing),
          // The volume of smoothed fluid inside a flat wall, over the wall's area.
          smeared_depth_(lattice_sum(model, model.numerics.support(), [&](const Vector& offset) {
              return std::max(offset.x(), 0.0) * smoothing_kernel(model, offset.norm());
          })) {}

    // Traces any junction near this sample of the later wall that is not traced yet.
    void start_from(const Vector& sample) {
        const double reach = 2.5 * spacing_;
        if (std::abs(solid(1).region.face_within(sample, 2 * reach).distance) > reach) return;
        for (const Face& a : faces_towards_fluid(solid(0), sample)) {
            if (std::abs(a.distance) > reach) continue;
            for (const Face& b : faces_towards_fluid(solid(1), sample)) {
                if (std::abs(b.distance) > reach) continue;
                const std::optional<Corner> seed = corner_of(sample, a, b);
                if (seed && !is_traced(*seed)) trace(*seed);
            }
        }
    }

    std::vector<WallJunction> junctions;

  private:
    [[nodiscard]] const WallSolid& solid(std::size_t side) const {
        return model_.solids[walls_[side]];
    }

    // Corners are kept in order along a direction that no line is likely to lie across.
    static double key_of(const Vector& point) { return point.dot(Vector(0.79, 0.51, 0.33)); }

    [[nodiscard]] bool is_traced(const Corner& corner) const {
        const double radius = 0.75 * spacing_;
        const double key = key_of(corner.position);
        return std::any_of(traced_.lower_bound(key - radius), traced_.upper_bound(key + radius),
                           [&](const auto& entry) {
                               const Corner& other = entry.second;
                               return (other.position - corner.position).norm() < radius &&
                                      other.normals[0].dot(corner.normals[0]) > 0.8 &&
                                      other.normals[1].dot(corner.normals[1]) > 0.8;
                           });
    }

    void trace(const Corner& seed) {
        const std::optional<Corner> first = add(seed);
        if (model_.dimensions() == 2) return;
        for (const double way : {-1, 1}) {
            for (std::optional<Corner> corner = first; corner; corner = add(*corner))
                corner->position += way * spacing_ * corner->tangent().normalized();
        }
    }

    // Brings a corner back onto faces that curve. Each is looked at a little way from the line,
    // where it is the nearest face of its wall.
    [[nodiscard]] std::optional<Corner> refined(const Corner& corner) const {
        std::array<Face, 2> faces{Face{0, Vector::Zero()}, Face{0, Vector::Zero()}};
        for (std::size_t side = 0; side < 2; ++side) {
            const Vector aside = spacing_ / 2 * corner.along(side);
            double likeness = 0.7;
            for (const Face& face : faces_towards_fluid(solid(side), corner.position + aside)) {
                if (face.outward.dot(corner.normals[side]) <= likeness) continue;
                likeness = face.outward.dot(corner.normals[side]);
                faces[side] = {face.distance - face.outward.dot(aside), face.outward};
            }
        }
        return corner_of(corner.position, faces[0], faces[1]);
    }

    // Gives the corner as it was added, or nothing where the junction ends.
    std::optional<Corner> add(const Corner& guess) {
        std::optional<Corner> corner = refined(guess);
        if (corner) corner = refined(*corner);
        if (!corner || is_traced(*corner) ||
            model_.domain.exteriorDistance(corner->position) > spacing_ / 10)
            return std::nullopt;
        std::optional<WallJunction> junction = junction_at(*corner);
        if (!junction) return std::nullopt;
        junction->transfer *= smeared_depth_ * (model_.dimensions() == 2 ? 1 : spacing_);
        junctions.push_back(*junction);
        traced_.emplace(key_of(corner->position), *corner);
        return corner;
    }

    // Its transfer is still to be multiplied by the smeared depth and by its length.
    [[nodiscard]] std::optional<WallJunction> junction_at(const Corner& corner) const {
        // Just off a face, on its own side of the line (1) or past the line (-1).
        const auto beside = [&](std::size_t face, int side, int height) {
            return Vector(corner.position + side * spacing_ / 2 * corner.along(face) +
                          height * spacing_ / 10 * corner.normals[face]);
        };
        const auto exposed = [&](std::size_t wall, std::size_t face, int side) {
            return solid(wall).contains(beside(face, side, -1)) &&
                   !model_.inside_wall(beside(face, side, 1));
        };
        if (!exposed(0, 0, 1)) return std::nullopt;
        const double sine = corner.tangent().norm();
        if (exposed(1, 0, -1)) {
            // The two lie flush, and the earlier wall's face is the seam between them.
            return WallJunction{walls_[1], walls_[0], corner.position, beside(0, -1, -1),
                                2 / sine * corner.normals[1] - corner.along(0)};
        }
        if (!exposed(1, 1, 1)) return std::nullopt;
        // Where both go on, the earlier wall has the samples that they share.
        for (const std::size_t side : {1, 0}) {
            if (!solid(side).contains(beside(side, -1, -1))) continue;
            const double cotangent = -corner.normals[0].dot(corner.normals[1]) / sine;
            return WallJunction{walls_[side], walls_[1 - side], corner.position,
                                beside(side, -1, -1),
                                corner.along(side) - 2 * cotangent * corner.normals[side]};
        }
        return std::nullopt;
    }

    const Model& model_;
    std::array<std::size_t, 2> walls_;
    double spacing_;
    double smeared_depth_;  // m
    std::multimap<double, Corner> traced_;
};

}  // namespace

std::vector<WallJunction> find_junctions(const Model& model, const std::vector<bool>& wanted) {
    std::vector<WallJunction> all;
    if (model.scene.fluids.empty()) return all;
    for (std::size_t later = 1; later < model.solids.size(); ++later) {
        const auto samples = std::ranges::equal_range(model.walls, later, {}, &WallParticle::wall);
        const Ranks& sharers = model.solids[later].moves ? Ranks::alone() : *model.ranks;
        const Bounds own = model.solids[later].region.bounds();
        const double reach = model.numerics.support();
        model.wall_tree.for_each_in(grown(own, reach), [&](std::size_t earlier) {
            if (earlier >= later || (!wanted[later] && !wanted[earlier])) return;
            const Bounds bounds = model.solids[earlier].region.bounds();
            if (bounds.exteriorDistance(own) > reach) return;
            std::vector<Vector> near;
            for (const WallParticle& sample : samples) {
                if (bounds.exteriorDistance(sample.position) < reach)
                    near.push_back(sample.position);
            }
            JunctionTracer tracer(model, later, earlier);
            for (const Vector& start : sharers.join(near)) tracer.start_from(start);
            all.insert(all.end(), tracer.junctions.begin(), tracer.junctions.end());
        });
    }
    return all;
}

}  // namespace springtide
