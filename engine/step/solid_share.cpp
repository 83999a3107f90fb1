#include "engine/step/solid_share.hpp"

#include <numeric>

#include "engine/model/contact/contact_geometry.hpp"
#include "engine/model/contact/soft_surfaces.hpp"

namespace springtide {
namespace {

// With fewer points on springs and elements, a message in every substep costs more than it saves.
constexpr std::size_t fewest_shared = 20'000;

using PointList = std::span<const std::uint32_t>;

// Calls visit(its points) for a spring or an element.
template <class Piece, class Visit>
auto with_points(const Model& model, const Piece& piece, Visit visit) {
    if constexpr (std::is_same_v<Piece, Spring>) {
        return visit(PointList(std::array{piece.a, piece.b}));
    } else if constexpr (std::is_same_v<Piece, LatticeCell>) {
        return visit(PointList(piece.corners).first(std::size_t{1} << model.dimensions()));
    } else {
        return visit(PointList(piece.corners));
    }
}

// Calls visit(that list of each structure) for the springs, and for each kind of element.
template <class Visit, class... Structures>
void for_each_list(Visit visit, Structures&... structures) {
    visit(structures.springs.list...);
    visit(structures.elements...);
    visit(structures.elastic_cells...);
    visit(structures.tetrahedra...);
    visit(structures.lattice_cells...);
}

template <class Visit>
void for_each_piece(const Model& model, Visit visit) {
    const auto visit_all = [&](const auto& list) {
        for (const auto& piece : list) with_points(model, piece, visit);
    };
    for_each_list(visit_all, *model.structure);
}

// Into parts of equal work: across an axis where the points lie at rest, or with -1 by their order.
std::vector<int> cut(const Model& model, const std::vector<std::uint32_t>& work, int axis) {
    constexpr std::size_t bins = 1U << 16U;
    const std::vector<Vector>& rest = model.structure->rest;
    const auto key_of = [&](std::size_t point) {
        return axis < 0 ? double(point) : rest[point][axis];
    };
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (std::size_t point = 0; point < rest.size(); ++point) {
        least = std::min(least, key_of(point));
        most = std::max(most, key_of(point));
    }
    const auto bin_of = [&](std::size_t point) {
        return most > least ? std::size_t((key_of(point) - least) / (most - least) * (bins - 1))
                            : 0;
    };
    std::vector<std::uint64_t> before(bins + 1);
    for (std::size_t point = 0; point < rest.size(); ++point)
        before[bin_of(point) + 1] += work[point];
    std::partial_sum(before.begin(), before.end(), before.begin());
    std::vector<int> owners(rest.size());
    for (std::size_t point = 0; point < rest.size(); ++point)
        owners[point] = int(before[bin_of(point)] * model.ranks->count() / (before.back() + 1));
    return owners;
}

// Of those cuts, the one that leaves the busiest rank least to do. A piece counts for each of its
// points' owners.
std::vector<int> owners_for(const Model& model, const std::vector<std::uint32_t>& work) {
    std::vector<int> best;
    double least = HUGE_VAL;
    for (int axis = -1; axis < 3; ++axis) {
        std::vector<int> owners = cut(model, work, axis);
        const int rank = model.ranks->rank();
        double own = 0;
        for_each_piece(model, [&](PointList points) {
            if (std::ranges::any_of(points, [&](std::uint32_t k) { return owners[k] == rank; }))
                own += double(points.size());
        });
        // Points that follow each other are quicker to walk, so another cut must be clearly better.
        const double busiest = model.ranks->most(own);
        if (busiest < 0.95 * least) std::tie(least, best) = std::pair(busiest, std::move(owners));
    }
    return best;
}

// Those that anything but springs, elements and body forces can act on.
std::vector<bool> exposed_points(const Model& model) {
    const Structure& structure = *model.structure;
    std::vector<bool> exposed = structure.carried;
    const auto expose = [&](PointList points) {
        for (const std::uint32_t point : points) exposed[point] = true;
    };
    for (const Pin& pin : structure.pins) {
        if (pin.to) expose(pin.points);
    }
    for (const BodySample& sample : structure.samples)
        expose(PointList(sample.corners).first(sample.corner_count));
    for (const LineSegment& segment : structure.segments) expose(segment.ends);
    const bool shapes = has_shapes_to_touch(model);
    if (!shapes && !soft_bodies_can_touch(model.scene)) return exposed;
    for (const Facet& facet : structure.facets) expose(facet.corners);
    for (std::uint32_t k = 0; k < structure.objects.size(); ++k) {
        const SolidObject& object = structure.objects[k];
        if (k < model.scene.bodies.size() ? structure.facets_of(k).empty() : shapes)
            std::fill_n(exposed.begin() + object.first, object.count, true);
    }
    return exposed;
}

// With the springs and elements that pull on these points.
Model part_for(const Model& model, const std::vector<bool>& owned) {
    const auto touches = [&](const auto& piece, const std::vector<bool>& chosen) {
        return with_points(model, piece, [&](PointList points) {
            return std::ranges::any_of(points, [&](std::uint32_t point) { return chosen[point]; });
        });
    };
    const Structure& whole = *model.structure;
    Structure part = whole.without_springs_or_elements();
    part.is_part = true;
    for (std::uint32_t k = 0; k < whole.springs.list.size(); ++k) {
        if (touches(whole.springs.list[k], owned)) part.springs.places.push_back(k);
    }
    part.springs.left_out = whole.springs.list.size() - part.springs.places.size();
    // A tetrahedron has the pressure of its corners, which comes from all those around them.
    std::vector<bool> near = owned;
    for (const Tetrahedron& tetrahedron : whole.tetrahedra) {
        if (!touches(tetrahedron, owned)) continue;
        for (const std::uint32_t point : tetrahedron.corners) near[point] = true;
    }
    const auto copy_near = [&](const auto& all, auto& own) {
        const auto is_near = [&](const auto& piece) { return touches(piece, near); };
        own.reserve(std::size_t(std::ranges::count_if(all, is_near)));
        std::ranges::copy_if(all, std::back_inserter(own), is_near);
    };
    for_each_list(copy_near, whole, part);

    Model with_part = model;
    with_part.structure = std::make_shared<Structure>(std::move(part));
    with_part.ranks = &Ranks::alone();
    with_part.walls = std::vector<WallParticle>();
    Routes solids(1);
    solids[0].resize(model.particles.size() - model.first_solid_row());
    std::iota(solids[0].begin(), solids[0].end(), std::uint32_t(model.first_solid_row()));
    send_rows(Ranks::alone(), solids, with_part.particles);
    return with_part;
}

}  // namespace

std::optional<SolidShare> share_solids(const Model& model) {
    const Ranks& ranks = *model.ranks;
    std::vector<std::uint32_t> work(model.structure->size());
    for_each_piece(model, [&](PointList points) {
        for (const std::uint32_t point : points) ++work[point];
    });
    if (work.size() - std::size_t(std::ranges::count(work, 0)) < fewest_shared) return std::nullopt;

    std::vector<int> owners = owners_for(model, work);
    std::vector<bool> owned(owners.size());
    for (std::size_t point = 0; point < owned.size(); ++point)
        owned[point] = owners[point] == ranks.rank();
    SolidShare share{part_for(model, owned),
                     std::move(owners),
                     Routes(ranks.count()),
                     Routes(ranks.count()),
                     {}};
    std::vector<bool> moved = exposed_points(model);
    for_each_piece(share.model, [&](PointList points) {
        for (const std::uint32_t point : points) moved[point] = true;
    });
    for (std::uint32_t point = 0; point < owned.size(); ++point) {
        if (owned[point] || work[point] == 0) continue;
        (moved[point] ? share.received[share.owners[point]] : share.left).push_back(point);
    }

    std::vector<std::vector<std::array<std::uint32_t, 2>>> requests(ranks.count());
    for (std::size_t owner = 0; owner < requests.size(); ++owner) {
        for (const std::uint32_t point : share.received[owner])
            requests[owner].push_back({std::uint32_t(ranks.rank()), point});
    }
    for (const auto& [rank, point] :
         ranks.exchange(std::vector<std::span<const std::array<std::uint32_t, 2>>>(requests.begin(),
                                                                                   requests.end())))
        share.sent[rank].push_back(point);
    return share;
}

}  // namespace springtide
