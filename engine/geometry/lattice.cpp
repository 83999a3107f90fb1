#include "engine/geometry/lattice.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/geometry/mesh/gather.hpp"

namespace springtide {
namespace {

using Site = Lattice::Site;

constexpr std::size_t enough_for_even_shares = 1000;  // blocks for each rank

bool crosses(const Surface& surface, const Vector& from, const Vector& step) {
    bool crossed = false;
    surface.exposed()->for_each_crossing(from - 0.01 * step, step, 1.02,
                                         [&](const MeshFacet&, double) { crossed = true; });
    return crossed;
}

std::vector<Sample> points_inside(const MeshRegion& region, const Lattice& lattice,
                                  const Ranks& ranks) {
    const Surface& surface = region.surface();
    const std::vector<Site> blocks = lattice.blocks(
        [&](const Vector& centre, double radius) {
            return region.reaches(centre, radius) || surface.encloses(centre);
        },
        ranks);
    const double cell = std::abs(lattice.steps.determinant());
    const auto find = [&](std::size_t from, std::size_t to, std::vector<Sample>& found) {
        for (std::size_t k = from; k < to; ++k) {
            // A site is on the side that the one before it is, unless a face lies between them.
            std::array<bool, Lattice::block_sites> inside{};
            lattice.for_each_in_block(blocks[k], [&](const Site& site) {
                const Vector point = lattice.at(site);
                int axis = 0;
                while (axis < 3 && site[axis] == blocks[k][axis]) ++axis;
                bool& own = inside[Lattice::place_in_block(site)];
                own = axis == 3 || crosses(surface, point, -lattice.steps.col(axis))
                          ? surface.encloses(point)
                          : inside[Lattice::place_in_block(site - Site::Unit(axis))];
                if (own) found.push_back({point, cell});
            });
        }
    };
    return gather<Sample>(blocks.size(), 16, find);
}

}  // namespace

std::vector<Site> Lattice::blocks(const std::function<bool(const Vector&, double)>& wanted,
                                  const Ranks& ranks) const {
    std::vector<Site> found{Site::Zero()};
    bool shared = false;
    const auto keep_share = [&] {
        if (std::exchange(shared, true)) return;
        const auto [first, end] = ranks.share_of(found.size());
        found = {found.begin() + std::ptrdiff_t(first), found.begin() + std::ptrdiff_t(end)};
    };
    for (int side = int(std::bit_ceil(unsigned(counts.maxCoeff()))) / 2; side >= block; side /= 2) {
        const auto halve = [&](std::size_t from, std::size_t to, std::vector<Site>& halves) {
            for (std::size_t k = 8 * from; k < 8 * to; ++k) {
                const Site first =
                    found[k / 8] + side * Site(int(k & 1), int(k >> 1 & 1), int(k >> 2 & 1));
                if ((counts - first).minCoeff() <= 0) continue;
                const Site last = counts.cwiseMin(first + Site::Constant(side)) - Site::Ones();
                if (wanted((at(first) + at(last)) / 2, (at(last) - at(first)).norm() / 2))
                    halves.push_back(first);
            }
        };
        found = gather<Site>(found.size(), 16, halve);
        if (found.size() > enough_for_even_shares * ranks.count()) keep_share();
    }
    keep_share();
    return found;
}

Lattice lattice_over(const MeshRegion& region, double spacing, int margin, bool fitted) {
    const Frame& frame = region.frame();
    if (frame.half.maxCoeff() > 5e5 * spacing) {
        throw InputError(
            region.shape().place,
            fmt::format("\"{}\" is {:.3g} m across, over a million spacings. Check its "
                        "\"scale\", and look for a stray part.",
                        region.shape().file, 2 * frame.half.maxCoeff()));
    }
    Lattice lattice{frame.centre, frame.axes, Site::Ones()};
    for (int axis = 0; axis < region.surface().dimensions(); ++axis) {
        const double length = 2 * frame.half[axis];
        const bool joined = region.joined()[axis];
        const bool stretched = joined || (fitted && length > 2 * spacing);
        const double cells = length < spacing / 2 && margin > 0 ? 0 : cells_across(length, spacing);
        lattice.counts[axis] = int(cells) + (joined ? 0 : 2 * margin);
        lattice.steps.col(axis) *= stretched ? length / cells : spacing;
        lattice.origin -= lattice.steps.col(axis) * (lattice.counts[axis] - 1) / 2;
    }
    return lattice;
}

std::vector<Sample> fill(const MeshRegion& region, double spacing, const Ranks& ranks) {
    const int dimensions = region.surface().dimensions();
    const double volume = region.surface().volume();
    const bool periodic = region.joined() != std::array<bool, 3>{};
    const bool boxy = volume > 0.9 * (2 * region.frame().half).head(dimensions).prod();
    Lattice lattice = lattice_over(region, spacing, boxy ? 0 : 1, boxy);
    const double wanted = volume / std::abs(lattice.steps.determinant());
    const auto total = [&](const std::vector<Sample>& points) {
        return double(ranks.sum(points.size()));
    };
    const auto error = [&](const std::vector<Sample>& points) {
        return std::abs(total(points) - wanted);
    };
    std::vector<Sample> best = points_inside(region, lattice, ranks);
    // A flat face that lies along the lattice gains or loses up to half a layer, unless it shifts.
    const Vector origin = lattice.origin;
    for (int k = 1; k < 12 && !boxy && !periodic && error(best) > 0.01 * wanted; ++k) {
        Vector shift = k * Vector(0.8192, 0.6710, dimensions == 2 ? 0 : 0.5497);
        shift -= Vector(shift.array().round());
        lattice.origin = origin + lattice.steps * shift;
        std::vector<Sample> points = points_inside(region, lattice, ranks);
        const double least = error(best);
        if (error(points) < least) best = std::move(points);
    }
    const double count = total(best);
    if (count == 0) region.refuse_as_empty(spacing);
    const double stretch = periodic ? 1 : std::clamp(wanted / count, 0.8, 1.25);
    for (Sample& sample : best) sample.volume *= stretch;
    return best;
}

}  // namespace springtide
