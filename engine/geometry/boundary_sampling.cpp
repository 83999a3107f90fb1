// Lines a mesh with layers of samples. The cells of a lattice are sliced where the layers meet, and
// the slices of one layer in one column make a sample. So no matter is missed or counted twice, and
// under a flat face of any slope each layer is level and regular.
#include <cmath>
#include <unordered_map>

#include "engine/geometry/lattice.hpp"
#include "engine/geometry/mesh/gather.hpp"

namespace springtide {
namespace {

using Site = Lattice::Site;
using Point = Eigen::Vector3f;

// A sample of less than this share of a cell joins a neighbour.
constexpr float least_sample = 0.4F;

// Lengths and volumes are in cells, and directions along the lattice's axes.
struct Slice {
    Site cell;
    Point offset;  // of its centre of volume from the cell's
    Point inward;
    float volume;
    std::int8_t layer;
    std::int8_t way;  // 2 × the axis of its column, plus 1 if the depth falls along it
    bool at_edge;

    [[nodiscard]] Point to(const Slice& other) const {
        return (other.cell - cell).cast<float>() + other.offset - offset;
    }
    void absorb(Slice& other) {
        offset += to(other) * (other.volume / (volume + other.volume));
        volume += other.volume;
        at_edge |= other.at_edge;
        other.volume = 0;
    }
};

struct Sounding {
    float depth = 0;               // m
    Point inward = Point::Zero();  // zero if it is out of reach
    bool beyond = false;           // past an opening
};

std::uint64_t key_of(const Site& site) {
    return std::uint64_t(site.x() + 1) << 42 | std::uint64_t(site.y() + 1) << 21 |
           std::uint64_t(site.z() + 1);
}

// The cells of a lattice in which a rank's samples lie. It works on a margin of so many more, which
// is further than a slice ever moves or is joined, so ranks agree on those at their seam.
struct Stretch {
    static constexpr int margin = 3 * Lattice::block;

    Stretch(const Lattice& lattice, const std::vector<Site>& blocks, const Ranks& ranks) {
        lattice.counts.maxCoeff(&axis);
        std::vector<int> places(blocks.size());
        std::ranges::transform(blocks, places.begin(),
                               [&](const Site& site) { return site[axis]; });
        std::ranges::sort(places);
        places.push_back(lattice.counts[axis]);
        const auto share = ranks.share_of(blocks.size());
        first = places[share.first];
        end = places[share.second];
    }

    [[nodiscard]] bool holds(const Site& cell, int beyond = 0) const {
        return cell[axis] >= first - beyond && cell[axis] < end + beyond;
    }

    int axis = 0;
    int first, end;
};

class Liner {
  public:
    Liner(const MeshRegion& region, Region::Part part, double spacing, int layers,
          const Ranks& ranks)
        : region_(region),
          sign_(part == Region::Part::shell ? 1 : -1),
          spacing_(spacing),
          layers_(layers),
          dimensions_(region.surface().dimensions()),
          lattice_(lattice_over(region, spacing, sign_ > 0 ? layers + 1 : 2, true)),
          sizes_(lattice_.steps.colwise().norm()),
          reach_((layers + 0.9) * spacing),
          blocks_(lattice_.blocks([&](const Vector& centre, double radius) {
              return region.reaches(centre, radius + reach_) &&
                     (region.reaches(centre, radius + spacing) ||
                      region.contains(centre, 0) == (sign_ < 0));
          })),
          own_(lattice_, blocks_, ranks) {
        std::erase_if(blocks_,
                      [&](const Site& block) { return !own_.holds(block, Stretch::margin); });
        soundings_.resize(blocks_.size());
        for (std::size_t k = 0; k < blocks_.size(); ++k) slots_[key_of(blocks_[k])] = k;
        tbb::parallel_for(std::size_t(0), blocks_.size(), [&](std::size_t k) {
            lattice_.for_each_in_block(blocks_[k], [&](const Site& cell) {
                soundings_[k][Lattice::place_in_block(cell)] = sound(cell, Point::Zero());
            });
        });
    }

    [[nodiscard]] std::vector<Slice> slices() const {
        const auto slice = [&](std::size_t from, std::size_t to, std::vector<Slice>& found) {
            for (std::size_t k = from; k < to; ++k)
                lattice_.for_each_in_block(blocks_[k],
                                           [&](const Site& at) { add_cell(at, found); });
        };
        return gather<Slice>(blocks_.size(), 4, slice);
    }

    [[nodiscard]] bool owns(const Slice& slice) const { return own_.holds(slice.cell); }

    // Where columns of two axes meet, a part of one lies too deep or too shallow. It moves to the
    // middle of its layer, unless it is at an edge or the wall is too thin to have one.
    [[nodiscard]] Sample sample_of(const Slice& slice) const {
        Point offset = slice.offset;
        const Sounding there = slice.at_edge ? Sounding() : sound(slice.cell, offset);
        const double middle = (slice.layer + 0.5) * spacing_;
        if (!slice.at_edge && std::abs(middle - there.depth) > 0.02 * spacing_) {
            const Vector move = (middle - there.depth) * there.inward.cast<double>();
            const Point moved = offset + move.cwiseQuotient(sizes_).cast<float>();
            if (std::abs(sound(slice.cell, moved).depth - middle) < 0.05 * spacing_) offset = moved;
        }
        return {place_of(slice.cell, offset), slice.volume * sizes_.prod()};
    }

  private:
    [[nodiscard]] Vector place_of(const Site& cell, const Point& offset) const {
        return lattice_.at(cell) + lattice_.steps * offset.cast<double>();
    }

    [[nodiscard]] Sounding sound(const Site& cell, const Point& offset) const {
        const MeshRegion::View view = region_.view_from(place_of(cell, offset), reach_);
        return {float(sign_ * view.face.distance),
                (sign_ * region_.frame().axes.transpose() * view.face.outward).cast<float>(),
                view.beyond > 0};
    }

    [[nodiscard]] Sounding sounding_at(const Site& cell) const {
        if (cell.minCoeff() < 0) return {};
        const auto slot = slots_.find(key_of(cell / Lattice::block * Lattice::block));
        return slot == slots_.end() ? Sounding()
                                    : soundings_[slot->second][Lattice::place_in_block(cell)];
    }

    // One plane cannot stand for the surface at an edge, at a rim or in the middle of a thin part.
    // A cell there is halved along each axis.
    void add_cell(const Site& cell, std::vector<Slice>& found) const {
        const Sounding own = sounding_at(cell);
        if (own.inward.isZero(0) || own.depth < -0.9 * spacing_) return;
        bool even = true;
        for (int k = 0; k < 2 * dimensions_ && even; ++k) {
            const Sounding next = sounding_at(cell + (k % 2 == 0 ? 1 : -1) * Site::Unit(k / 2));
            even = next.inward.isZero(0) ||
                   (next.inward.dot(own.inward) > 0.9F && next.beyond == own.beyond);
        }
        if (even) return add_slices(cell, Point::Zero(), 1, own, found);
        for (int k = 0; k < 1 << dimensions_; ++k) {
            Point offset = Point::Zero();
            for (int axis = 0; axis < dimensions_; ++axis)
                offset[axis] = (k >> axis & 1) != 0 ? 0.25F : -0.25F;
            add_slices(cell, offset, 0.5, sound(cell, offset), found);
        }
    }

    // The bias keeps rounding from choosing between the axes of a face at 45°.
    static std::int8_t way_of(const Point& inward) {
        int axis = 0;
        inward.cwiseAbs().cwiseProduct(Point(1, 1.01F, 1.02F)).maxCoeff(&axis);
        return std::int8_t(2 * axis + int(inward[axis] < 0));
    }

    // What lies in a layer, if the surface is flat. It is summed over strips along the column.
    [[nodiscard]] Slice slice_of(const Site& cell, const Point& centre, double side,
                                 const Sounding& own, int layer) const {
        constexpr int across = 3;
        const int strips = dimensions_ == 2 ? across : across * across;
        const std::int8_t way = way_of(own.inward);
        const int axis = way / 2;
        const Vector slopes = own.inward.cast<double>().cwiseProduct(sizes_);
        const double half = std::abs(slopes[axis]) * side / 2;
        Vector moment = Vector::Zero();
        double share = 0;
        for (int strip = 0; strip < strips; ++strip) {
            Vector offset = Vector::Zero();
            for (int k = 1, digits = strip; k < dimensions_; ++k, digits /= across)
                offset[(axis + k) % dimensions_] = side * ((digits % across + 0.5) / across - 0.5);
            const double depth = own.depth + slopes.dot(offset);
            const double from = std::max(layer * spacing_, depth - half);
            const double to = std::min((layer + 1) * spacing_, depth + half);
            if (to - from < 1e-4 * half) continue;
            offset[axis] = ((from + to) / 2 - depth) / slopes[axis];
            moment += (to - from) * offset;
            share += to - from;
        }
        const double volume =
            share / (2 * half * strips) * side * side * (dimensions_ == 2 ? 1 : side);
        const Point offset = (moment / std::max(share, 1e-300)).cast<float>();
        return {cell, centre + offset, own.inward, float(volume), std::int8_t(layer),
                way,  side < 1};
    }

    void add_slices(const Site& cell, const Point& centre, double side, const Sounding& own,
                    std::vector<Slice>& found) const {
        if (own.beyond || own.inward.isZero(0)) return;
        for (int layer = 0; layer < layers_; ++layer) {
            if (std::abs(own.depth / spacing_ - layer - 0.5) > 0.5 + side) continue;
            Slice slice = slice_of(cell, centre, side, own, layer);
            if (slice.volume == 0) continue;
            // What is deeper than the centre may be nearer to another face.
            if (side < 1 && layer * spacing_ > own.depth) {
                const Sounding there = sound(cell, slice.offset);
                if (there.inward.dot(own.inward) < 0.9F && !there.inward.isZero(0)) {
                    slice.inward = there.inward;
                    slice.way = way_of(there.inward);
                    slice.layer = std::int8_t(std::clamp(int(there.depth / spacing_), 0, layer));
                }
            }
            found.push_back(slice);
        }
    }

    const MeshRegion& region_;
    double sign_;  // of the distance, in the boundary's layers
    double spacing_;
    int layers_;
    int dimensions_;
    Lattice lattice_;
    Vector sizes_;  // of a cell
    double reach_;
    std::vector<Site> blocks_;
    Stretch own_;
    std::vector<std::array<Sounding, Lattice::block_sites>> soundings_;
    std::unordered_map<std::uint64_t, std::size_t> slots_;
};

void join_along_columns(std::vector<Slice>& slices) {
    const auto column = [](const Slice& slice) {
        const int axis = slice.way / 2;
        return std::tuple(slice.way, slice.cell[(axis + 1) % 3], slice.cell[(axis + 2) % 3],
                          slice.layer);
    };
    const auto along = [](const Slice& slice) { return slice.cell[slice.way / 2]; };
    std::stable_sort(slices.begin(), slices.end(), [&](const Slice& a, const Slice& b) {
        return std::pair(column(a), along(a)) < std::pair(column(b), along(b));
    });
    for (std::size_t first = 0, k = 1; k < slices.size(); ++k) {
        if (column(slices[k]) == column(slices[first]) &&
            along(slices[k]) - along(slices[k - 1]) <= 1 &&
            along(slices[k]) - along(slices[first]) <= 3) {
            slices[first].absorb(slices[k]);
        } else {
            first = k;
        }
    }
    std::erase_if(slices, [](const Slice& slice) { return slice.volume == 0; });
}

void join_small_ones(std::vector<Slice>& slices) {
    std::vector<std::pair<std::uint64_t, std::size_t>> index(slices.size());
    const auto home = [](const Slice& slice) -> Site {
        return slice.cell + Site(slice.offset.array().round().cast<int>());
    };
    for (std::size_t k = 0; k < slices.size(); ++k) index[k] = {key_of(home(slices[k])), k};
    std::sort(index.begin(), index.end());
    for (Slice& slice : slices) {
        if (slice.volume >= least_sample) continue;
        Slice* nearest = nullptr;
        float least = 1.2F;
        for (int k = 0; k < 9; ++k) {
            const std::uint64_t from = key_of(home(slice) + Site(k / 3 - 1, k % 3 - 1, -1));
            for (auto entry = std::lower_bound(index.begin(), index.end(), std::pair(from, 0UL));
                 entry != index.end() && entry->first <= from + 2; ++entry) {
                Slice& other = slices[entry->second];
                if (&other == &slice || other.volume == 0) continue;
                if (other.inward.dot(slice.inward) < -0.3F) continue;
                const float cost = slice.to(other).norm() + (other.layer == slice.layer ? 0 : 0.4F);
                if (cost >= least) continue;
                least = cost;
                nearest = &other;
            }
        }
        if (nearest != nullptr) nearest->absorb(slice);
    }
    std::erase_if(slices, [](const Slice& slice) { return slice.volume < 0.01F; });
}

}  // namespace

std::vector<Sample> line(const MeshRegion& region, Region::Part part, double spacing, int layers,
                         const Ranks& ranks) {
    const Liner liner(region, part, spacing, layers, ranks);
    std::vector<Slice> slices = liner.slices();
    join_along_columns(slices);
    join_small_ones(slices);
    std::erase_if(slices, [&](const Slice& slice) { return !liner.owns(slice); });
    std::vector<Sample> samples(slices.size());
    tbb::parallel_for(std::size_t(0), slices.size(),
                      [&](std::size_t k) { samples[k] = liner.sample_of(slices[k]); });
    return samples;
}

}  // namespace springtide
