#include "engine/model/diagnostics/crossings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/base/errors.hpp"
#include "engine/base/in_parallel.hpp"
#include "engine/geometry/bounds_tree.hpp"
#include "engine/geometry/mesh/facet_tree.hpp"
#include "engine/model/contact/contact_geometry.hpp"
#include "engine/model/formulas/samples.hpp"

namespace springtide {
namespace {

// In spacings. A facet with a longer edge lies across a periodic face.
constexpr double longest_edge = 4;
// Facets that follow each other in a body's list lie close together, so they are searched in runs.
constexpr std::size_t facets_in_run = 32;

class DeformedSurfaces {
  public:
    DeformedSurfaces(const Model& model, const Particles& state)
        : model_(model),
          spacing_(model.scene.simulation.spacing),
          places_(SolidMotions(*model.structure, state).position) {
        std::vector<Bounds> of_runs;
        for (std::uint32_t body = 0; body < model.scene.bodies.size(); ++body) {
            Bounds& bounds = bounds_.emplace_back();
            if (!is_checked(body)) continue;
            const std::span<const Facet> facets = model.structure->facets_of(body);
            for (std::size_t k = 0; k < facets.size(); k += facets_in_run) {
                runs_.push_back(facets.subspan(k, std::min(facets_in_run, facets.size() - k)));
                of_runs.push_back(bounds_of(runs_.back()));
                bounds.extend(of_runs.back());
            }
        }
        tree_ = BoundsTree(std::move(of_runs));
    }

    [[nodiscard]] std::vector<Crossing> crossings_into(std::uint32_t other) const {
        std::vector<Crossing> found;
        const bool sheet = is_sheet(other);
        // Whatever has crossed it meets this box.
        const Vector inset = Vector(1, model_.dimensions() - 2, 1) * (sheet ? 0 : spacing_ / 2);
        const Bounds core(bounds_[other].min() + inset, bounds_[other].max() - inset);
        if (core.isEmpty()) return found;
        std::optional<FacetTree> surface;  // Most bodies never need it.
        tree_.for_each_in(core, [&](std::uint32_t run) {
            const std::uint32_t body = runs_[run].front().body;
            if (body == other || (!found.empty() && found.back().body == body)) return;
            // Where a solid goes through cloth, the cloth's points are inside the solid.
            if (sheet && !is_sheet(body)) return;
            for (const Facet& facet : runs_[run]) {
                for (int k = 0; k < model_.dimensions(); ++k) {
                    const Vector& from = places_[facet.corners[k]];
                    const Vector& to = places_[facet.corners[(k + 1) % model_.dimensions()]];
                    if (!core.intersects(Bounds(from).extend(sheet ? to : from))) continue;
                    if (!surface)
                        surface.emplace(facets_of_lattice(model_, other, places_),
                                        model_.dimensions());
                    if (const auto place =
                            sheet ? piercing(*surface, from, to) : if_sunk(*surface, from))
                        return found.push_back({body, other, *place});
                }
            }
        });
        return found;
    }

  private:
    [[nodiscard]] bool is_sheet(std::uint32_t body) const {
        return model_.scene.bodies[body].model == BodyModel::cloth;
    }

    // The solvers themselves check a rigid body, by its true shape. A surface is also left out
    // while it is not in one piece: it has lost a point, or is wrapped round a periodic axis.
    [[nodiscard]] bool is_checked(std::uint32_t body) const {
        const auto is_whole = [&](const Facet& facet) {
            const Vector& first = places_[facet.corners[0]];
            return (places_[facet.corners[1]] - first).norm() < longest_edge * spacing_ &&
                   (places_[facet.corners[2]] - first).norm() < longest_edge * spacing_;
        };
        return model_.scene.bodies[body].model != BodyModel::rigid &&
               std::ranges::all_of(model_.structure->facets_of(body), is_whole);
    }

    [[nodiscard]] Bounds bounds_of(std::span<const Facet> facets) const {
        Bounds bounds;
        for (const Facet& facet : facets) {
            for (int k = 0; k < 3; ++k) bounds.extend(places_[facet.corners[k]]);
        }
        return bounds;
    }

    // A part that is inside out has a winding number of -1.
    [[nodiscard]] std::optional<Vector> if_sunk(const FacetTree& solid, const Vector& place) const {
        if (solid.reaches(place, spacing_ / 2) || std::abs(solid.winding_number(place)) < 0.75)
            return std::nullopt;
        return place;
    }

    // Where an edge goes through a sheet, if both of its ends are clear of that.
    [[nodiscard]] std::optional<Vector> piercing(const FacetTree& sheet, const Vector& from,
                                                 const Vector& to) const {
        const Vector direction = (to - from).normalized();
        std::optional<Vector> place;
        sheet.for_each_crossing(
            from, direction, (to - from).norm(),
            [&](const MeshFacet& /*facet*/, double far) { place = from + far * direction; });
        if (place && (sheet.reaches(from, spacing_ / 4) || sheet.reaches(to, spacing_ / 4)))
            return std::nullopt;
        return place;
    }

    const Model& model_;
    double spacing_;
    std::vector<Vector> places_;
    std::vector<Bounds> bounds_;  // of each body; empty if it is not checked
    std::vector<std::span<const Facet>> runs_;
    BoundsTree tree_;  // of the runs
};

}  // namespace

std::vector<Crossing> find_crossings(const Model& model, const Particles& state) {
    const std::vector<BodyDefinition>& bodies = model.scene.bodies;
    if (std::ranges::count(bodies, BodyModel::rigid, &BodyDefinition::model) + 2 >
        std::ssize(bodies))
        return {};
    const DeformedSurfaces surfaces(model, state);
    std::vector<std::vector<Crossing>> into(bodies.size());
    const auto search = [&](std::size_t begin, std::size_t end) {
        for (std::size_t k = begin; k < end; ++k)
            into[k] = surfaces.crossings_into(std::uint32_t(k));
    };
    in_ranges(bodies.size(), search, 4);
    std::vector<Crossing> all;
    for (const std::vector<Crossing>& some : into) all.insert(all.end(), some.begin(), some.end());
    return all;
}

void refuse_crossings(const Model& model, double time, const Particles& state) {
    const std::vector<Crossing> found = find_crossings(model, state);
    if (found.empty()) return;
    // A scene may set a sheet into another body, as a flag is set into its pole.
    const std::vector<Crossing> given = find_crossings(model, model.particles);
    for (const Crossing& now : found) {
        const auto is_that_pair = [&](const Crossing& then) {
            return std::minmax(then.body, then.other) == std::minmax(now.body, now.other);
        };
        if (std::ranges::any_of(given, is_that_pair)) continue;
        throw RunError(fmt::format(
            "A contact could not be held: by t = {:.6g} s, \"{}\" has gone into \"{}\" near "
            "({:.4g}, {:.4g}, {:.4g}). {}",
            time, model.scene.bodies[now.body].name, model.scene.bodies[now.other].name,
            now.place.x(), now.place.y(), now.place.z(),
            model.scene.simulation.time_step
                ? "Remove time_step, so that contact can harden and shorten the step."
                : "Try a smaller spacing, or stiffer bodies."));
    }
}

}  // namespace springtide
