// Cuts a region into the cells that its particles stand for.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/geometry/mesh_region.hpp"
#include "engine/geometry/region.hpp"

namespace springtide {
namespace {

using std::numbers::pi;

// Point `index` of `count` spread evenly over the unit sphere, on a Fibonacci spiral.
Vector spiral_point(long index, long count) {
    const double z = 1 - (2 * double(index) + 1) / double(count);
    const double angle = double(index) * pi * (3 - std::sqrt(5.0));
    const double across = std::sqrt(1 - z * z);
    return {across * std::cos(angle), across * std::sin(angle), z};
}

}  // namespace

// Halves round down whatever the last bits say, so a shape has the same count anywhere in space.
double cells_across(double length, double spacing) {
    return std::max(1.0, std::ceil(length / spacing - 0.5 - 1e-5));
}

double Region::estimate(Part part, double spacing, int layers) const {
    if (mesh_) return mesh_->estimate(part, spacing, layers);
    const auto count_grown_by = [&](double growth) {
        double count = round_measure(std::max(0.0, radius_ / spacing + growth));
        for (const Slab& slab : slabs_) {
            const int faces = int(slab.closed[0]) + int(slab.closed[1]);
            count *= std::max(0.0, cells_across(2 * slab.half, spacing) + faces * growth);
        }
        return count;
    };
    if (part == Part::whole) return count_grown_by(0);
    return std::abs(count_grown_by(part == Part::shell ? layers : -layers) - count_grown_by(0));
}

std::vector<Region::Cell> Region::cells_of(const Slab& slab, Part part, double spacing,
                                           int layers) {
    std::vector<Cell> cells;
    const auto count = long(cells_across(2 * slab.half, spacing));
    const double width = 2 * slab.half / double(count);
    for (long k = 0; k < count; ++k) {
        const bool in_skin =
            (slab.closed[0] && k < layers) || (slab.closed[1] && k >= count - layers);
        cells.push_back({slab.direction * ((double(k) + 0.5) * width - slab.half), width,
                         part == Part::skin && in_skin});
    }
    for (int k = 0; part == Part::shell && k < layers; ++k) {
        const Vector offset = slab.direction * (slab.half + (k + 0.5) * spacing);
        if (slab.closed[0]) cells.push_back({-offset, spacing, true});
        if (slab.closed[1]) cells.push_back({offset, spacing, true});
    }
    return cells;
}

// Concentric rings or shells, so that the outermost follows the true surface. Each rank gets a
// share of each.
std::vector<Region::Cell> Region::round_cells(Part part, double spacing, int layers,
                                              const Ranks& ranks) const {
    std::vector<Cell> cells;
    const auto add_ring = [&](double inner, double outer, bool in_boundary) {
        if (slabs_.empty() && part != Part::whole && !in_boundary) return;
        const double measure = round_measure(outer) - round_measure(inner);
        const long count =
            std::max(1L, std::lround(measure / std::pow(spacing, round_dimensions_)));
        const double radius = count == 1 ? 0 : (inner + outer) / 2;
        const auto [first, end] = ranks.share_of(count);
        for (auto k = long(first); k < long(end); ++k) {
            const double angle = 2 * pi * (double(k) + 0.5) / double(count);
            const Vector outward =
                round_dimensions_ == 3
                    ? spiral_point(k, count)
                    : Vector(std::sin(angle) * disc_axes_[0] + std::cos(angle) * disc_axes_[1]);
            cells.push_back({radius * outward, measure / double(count), in_boundary});
        }
    };
    const auto rings = long(cells_across(radius_, spacing));
    const double width = radius_ / double(rings);
    for (long k = 0; k < rings; ++k) {
        add_ring(double(k) * width, double(k + 1) * width,
                 part == Part::skin && k >= rings - layers);
    }
    for (int k = 0; part == Part::shell && k < layers; ++k) {
        add_ring(radius_ + k * spacing, radius_ + (k + 1) * spacing, true);
    }
    return cells;
}

void Region::sample(Part part, double spacing, int layers,
                    const std::function<void(const Vector&, double)>& visit,
                    const Ranks& ranks) const {
    if (mesh_) {
        for (const Sample& one : part == Part::whole ? fill(*mesh_, spacing, ranks)
                                                     : line(*mesh_, part, spacing, layers, ranks))
            visit(one.point, one.volume);
        return;
    }
    std::vector<std::vector<Cell>> factors;
    const Ranks& of_rings = slabs_.empty() ? ranks : Ranks::alone();
    const Ranks& of_product = slabs_.empty() ? Ranks::alone() : ranks;
    if (round_dimensions_ > 0) factors.push_back(round_cells(part, spacing, layers, of_rings));
    for (const Slab& slab : slabs_) factors.push_back(cells_of(slab, part, spacing, layers));
    factors.insert(factors.begin(), 3 - factors.size(), {Cell{Vector::Zero(), 1, false}});

    // A cell is in the boundary's layers if any of its factors is. Skipping the rest of the last
    // factor keeps the work in proportion to the surface.
    std::vector<Cell> last_in_boundary;
    std::copy_if(factors[2].begin(), factors[2].end(), std::back_inserter(last_in_boundary),
                 [](const Cell& cell) { return cell.in_boundary; });
    const auto row_at = [&](const Cell& a, const Cell& b) {
        const bool all = part == Part::whole || a.in_boundary || b.in_boundary;
        return std::span(all ? factors[2] : last_in_boundary);
    };
    std::uint64_t count = 0;
    for (const Cell& a : factors[0]) {
        for (const Cell& b : factors[1]) count += row_at(a, b).size();
    }
    const auto [first, end] = of_product.share_of(count);
    std::uint64_t before = 0;
    for (const Cell& a : factors[0]) {
        for (const Cell& b : factors[1]) {
            const std::span<const Cell> row = row_at(a, b);
            for (auto k = std::max(before, first); k < std::min(before + row.size(), end); ++k) {
                const Cell& c = row[k - before];
                visit(centre_ + (a.offset + b.offset + c.offset),
                      a.measure * b.measure * c.measure);
            }
            before += row.size();
        }
    }
}

}  // namespace springtide
