// Cloth: a sheet of triangles with hinges between them, or in 2-D a line of springs.
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "engine/geometry/cloth_pattern.hpp"
#include "engine/model/solids/bodies.hpp"

namespace springtide {
namespace {

using std::numbers::pi;
using Key = std::array<int, 3>;

constexpr double default_thickness = 1e-3;  // m, where the shape gives none

// Makes each point once, from its key, and leaves out the pieces that are in a wall.
class Weaver {
  public:
    Weaver(const Model& model, std::uint32_t body, Structure& structure)
        : model_(model),
          body_(body),
          definition_(model.scene.bodies[body]),
          structure_(structure),
          thickness_(structure.objects.back().thickness) {}

    // Quadrilaterals over `counts` steps each way; key(i, j) names a point and place(key) puts it.
    template <class KeyAt, class Place>
    void add_patch(int across, int along, KeyAt key_at, Place place) {
        for (int j = 0; j < along; ++j) {
            for (int i = 0; i < across; ++i) {
                const std::array keys{key_at(i, j), key_at(i + 1, j), key_at(i + 1, j + 1),
                                      key_at(i, j + 1)};
                if (const auto quad = points_of(keys, place)) split(*quad, (i + j) % 2);
            }
        }
    }

    void add_triangles(const Triangles& pattern) {
        const auto place = [&](const Key& key) { return pattern.points[key[0]]; };
        for (const Triangles::Corners& corners : pattern.corners) {
            std::array<Key, 3> keys{};
            for (int k = 0; k < 3; ++k) keys[k][0] = int(corners[k]);
            if (const auto at = points_of(keys, place))
                add_triangle((*at)[0], (*at)[1], (*at)[2], false);
        }
    }

    template <class Place>
    void add_line(int steps, bool closed, Place place) {
        const double nu = definition_.poisson_ratio;
        Springs& springs = structure_.springs;
        for (int i = 0; i < steps; ++i) {
            const std::array keys{Key{i, 0, 0}, Key{closed ? (i + 1) % steps : i + 1, 0, 0}};
            const auto ends = points_of(keys, place);
            if (!ends) continue;
            const auto [a, b] = *ends;
            const double length = (structure_.rest[b] - structure_.rest[a]).norm();
            const double per_modulus = thickness_ / (1 - nu * nu) / length;
            springs.list.push_back({a, b, std::uint32_t(springs.materials.size()), length});
            springs.materials.push_back(
                {definition_.youngs_modulus * per_modulus, definition_.damping * per_modulus, 0});
            structure_.facets.push_back({{a, b, a, a}, body_});
            for (const auto& [end, tip] : {std::pair{a, b}, {b, a}}) {
                structure_.mass[end] += definition_.density * thickness_ * length / 2;
                add_hinge(end, end, tip);
            }
        }
    }

  private:
    template <std::size_t Count, class Place>
    std::optional<std::array<std::uint32_t, Count>> points_of(const std::array<Key, Count>& keys,
                                                              Place place) {
        const double slack = 1e-6 * model_.scene.simulation.spacing;
        for (const Key& key : keys) {
            if (model_.inside_wall(place(key), slack)) return std::nullopt;
        }
        std::array<std::uint32_t, Count> indices{};
        for (std::size_t k = 0; k < Count; ++k) {
            const auto [entry, added] =
                points_.try_emplace(keys[k], std::uint32_t(structure_.size()));
            indices[k] = entry->second;
            if (!added) continue;
            structure_.rest.push_back(place(keys[k]));
            structure_.mass.push_back(0);
        }
        return indices;
    }

    [[nodiscard]] double area_of(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
        const std::vector<Vector>& rest = structure_.rest;
        return (rest[b] - rest[a]).cross(rest[c] - rest[a]).norm() / 2;
    }

    // Diagonals alternate, so that cloth folds as easily one way as the other, unless that would
    // leave a sliver.
    void split(const Corners& quad, int from) {
        const auto smaller = [&](int k) {
            return std::min(area_of(quad[k], quad[k + 1], quad[k + 2]),
                            area_of(quad[k + 2], quad[(k + 3) % 4], quad[k]));
        };
        if (smaller(from) < 0.7 * smaller(1 - from)) from = 1 - from;
        add_triangle(quad[from], quad[from + 1], quad[from + 2]);
        add_triangle(quad[from + 2], quad[(from + 3) % 4], quad[from]);
    }

    // If it is half of a quadrilateral, its last edge is the diagonal.
    void add_triangle(std::uint32_t a, std::uint32_t b, std::uint32_t c, bool half = true) {
        structure_.elements.push_back({{a, b, c, a}, body_, ElementLaw::membrane});
        structure_.facets.push_back({{a, b, c, a}, body_});
        for (const std::uint32_t corner : {a, b, c})
            structure_.mass[corner] += definition_.density * thickness_ * area_of(a, b, c) / 3;
        add_hinge(a, b, c);
        add_hinge(b, c, a);
        add_hinge(c, a, b, half);
    }

    // An edge gets its hinge when the second piece beside it comes.
    void add_hinge(std::uint32_t from, std::uint32_t to, std::uint32_t tip, bool diagonal = false) {
        const auto [entry, added] = tips_.try_emplace(std::minmax(from, to), tip);
        if (added) return;
        structure_.elements.push_back(
            {{from, tip, entry->second, to}, body_, ElementLaw::hinge, diagonal});
        tips_.erase(entry);
    }

    const Model& model_;
    std::uint32_t body_;
    const BodyDefinition& definition_;
    Structure& structure_;
    double thickness_;
    std::map<Key, std::uint32_t> points_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> tips_;
};

// The shape's frame, with the axis that a sheet lies across made the last in use.
Frame sheet_frame(const Region& region, int dimensions) {
    Frame frame = region.frame();
    const int last = dimensions - 1;
    for (int axis = 0; axis < last; ++axis) {
        if (!frame.flat[axis] || frame.half[axis] >= frame.half[last]) continue;
        frame.axes.col(axis).swap(frame.axes.col(last));
        std::swap(frame.half[axis], frame.half[last]);
    }
    return frame;
}

// A cube's faces, blown out to a sphere at equal angles.
template <class Place>
void weave_sphere(Weaver& weaver, int steps, Place at) {
    for (int side = 0; side < 6; ++side) {
        const auto key_at = [&](int i, int j) {
            Key key{side % 2 * steps, i, j};
            std::rotate(key.begin(), key.begin() + side / 2, key.end());
            return key;
        };
        weaver.add_patch(steps, steps, key_at, [&](const Key& key) {
            const Vector angles = (Vector(key[0], key[1], key[2]) / steps).array() - 0.5;
            return at(Vector((pi / 2 * angles).array().tan()).normalized());
        });
    }
}

}  // namespace

void add_cloth(const Model& model, std::uint32_t body, Structure& structure) {
    const BodyDefinition& definition = model.scene.bodies[body];
    const int last = model.dimensions() - 1;
    const Frame frame = sheet_frame(Region(definition.shape, model.dimensions()), last + 1);
    const bool sheet =
        frame.flat[0] || (frame.flat[last] && 2 * frame.half[last] < frame.half[0] / 4);
    structure.objects.back().thickness = definition.thickness.value_or(
        sheet && frame.half[last] > 0 ? 2 * frame.half[last] : default_thickness);

    const auto steps = [&](double length) {
        return int(cells_across(length, model.scene.simulation.spacing));
    };
    // From coordinates between -1 and 1.
    const auto at = [&](const Vector& unit) -> Vector {
        return frame.centre + frame.axes * frame.half.cwiseProduct(unit);
    };
    const int across = steps(2 * frame.half[0]);
    const int round = std::max(6, steps(2 * pi * frame.half[0]));
    const auto on_circle = [&](int step, double height) {
        return at({std::cos(2 * pi * step / round), std::sin(2 * pi * step / round), height});
    };

    const auto first_element = std::ptrdiff_t(structure.elements.size());
    Weaver weaver(model, body, structure);
    if (const auto* mesh = std::get_if<Mesh>(&definition.shape)) {
        weaver.add_triangles(cloth_pattern_of(*mesh, model.scene.simulation.spacing));
    } else if (last == 1 && sheet) {
        weaver.add_line(across, false, [&](Key key) {
            return at({2.0 * key[0] / across - 1, 0, 0});
        });
    } else if (last == 1) {
        weaver.add_line(round, true, [&](Key key) { return on_circle(key[0], 0); });
    } else if (sheet) {
        const int along = steps(2 * frame.half[1]);
        const auto key_at = [](int i, int j) { return Key{i, j, 0}; };
        weaver.add_patch(across, along, key_at, [&](Key key) {
            const Vector square(2.0 * key[0] / across - 1, 2.0 * key[1] / along - 1, 0);
            return at(frame.flat[0] ? square : square.normalized() * square.cwiseAbs().maxCoeff());
        });
    } else if (frame.flat[2]) {
        const int along = steps(2 * frame.half[2]);
        const auto key_at = [&](int i, int j) { return Key{i % round, j, 0}; };
        weaver.add_patch(round, along, key_at,
                         [&](Key key) { return on_circle(key[0], 2.0 * key[1] / along - 1); });
    } else {
        weave_sphere(weaver, (round + 3) / 4, at);
    }
    // Elements that are worked out side by side should follow one law.
    std::stable_partition(
        structure.elements.begin() + first_element, structure.elements.end(),
        [](const Element& element) { return element.law == ElementLaw::membrane; });
}

}  // namespace springtide
