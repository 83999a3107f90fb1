// The CPU's vectorised neighbour search.
//
// The portable search reads short runs of structs, which vectorise badly, and most of its
// candidates are out of range. Here a thread works in three steps:
// - It copies the candidates around a run of cells into a SIMD tile, which is a structure of arrays
//   with one plane for each field.
// - For each group of a few consecutive particles, it packs the candidates that are in range of any
//   of them into one contiguous run.
// - Each particle of the group loops over that run, with one candidate in each SIMD lane.
//
// With AVX-512 that makes a step of a dam break over eight times as fast.
#pragma once

#include "kernels/backends/table.hpp"
#include "kernels/neighbours/simd_record.hpp"
#include "kernels/neighbours/simd_rows.hpp"

// Tells the compiler that a loop's iterations write to different addresses, so it may vectorise.
#ifdef __clang__
#define INDEPENDENT_ITERATIONS
#else
#define INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// `Fields` is the number of reals in a candidate's record, besides its position. A scatter
// accumulates into the first `Summed` of them. Its tile has one more plane, which holds the slot
// that each packed candidate came from, so that unpack() can copy the sums back.
template <class Real, int Fields, int Summed = 0>
class SimdTile {
    static constexpr bool scatters = Summed > 0;
    using K = Source<Real>;
    using L = Lanes<Real>;
    using real = Real;
    using fixed_point = typename K::fixed_point;
    using Position = typename K::Position;
    using Vec3 = typename K::Vec3;

  public:
    // Particles in sorted order.
    struct Layer {
        const uint* cells;
        const Position* positions;
    };

    SimdTile(const typename K::Grid& grid, const uint* starts, Layer candidates,
             typename K::Slab slab = {})
        : rows_(grid, starts, int(slab.first % uint(grid.x.cells))),
          starts_(starts),
          candidates_(candidates),
          total_(starts[grid.cell_count]),
          longest_group_(grid.x.reach) {}

    // Calls visit(i) for the wanted particles of `own` in [begin, end), in order, with the tile
    // ready for neighbours(i). It may skip particles that have no neighbours. fill(j, record) must
    // write the fields of candidate j; on entry, the first field holds its `Position.w`. It should
    // take j as a std::size_t, or the copy will not vectorise.
    template <class Wanted, class Fill, class Visit>
    void walk(Layer own, uint begin, uint end, Wanted wanted, Fill fill, Visit visit) {
        own_ = own;
        while (begin < end) {
            if (!wanted(begin)) {
                ++begin;
                continue;
            }
            rows_.move_to(own.cells[begin]);
            uint after = begin + 1;
            while (after < end && own.cells[after] < rows_.end_cell()) ++after;
            uint last = after - 1;
            while (!wanted(last)) --last;
            if (copy_candidates(begin, last, fill)) visit_groups(begin, last + 1, wanted, visit);
            begin = after;
        }
    }

    // As walk(), for a scatter within one layer, which skips the rows that sort before the tile. It
    // processes the whole of each tile that starts in [begin, end). The summed fields accumulate
    // over a tile, and flush(record) is then called for each of its candidates.
    template <class Fill, class Visit, class Flush>
    void scatter(uint begin, uint end, Fill fill, Visit visit, Flush flush) {
        static_assert(scatters);
        own_ = candidates_;
        const auto everyone = [](uint /*particle*/) { return true; };
        while (begin < end) {
            rows_.move_to(own_.cells[begin]);
            const uint after = starts_[rows_.end_cell()];
            if (begin == starts_[rows_.first_cell()] && copy_candidates(begin, after - 1, fill)) {
                visit_groups(begin, after, everyone, visit);
                for (const auto& run : rows_) {
                    for (uint j = run.begin; j < run.end; ++j) flush(copied(j + run.to_slot));
                }
            }
            begin = after;
        }
    }

    // Calls meet(offset, record) for every neighbour of particle i, and for some beyond the radius,
    // in a loop for the compiler to vectorise.
    template <class Meet>
    [[gnu::always_inline]] void neighbours(uint i, Meet meet) const {
        const Vec3 centre = rows_.point_of(own_.positions[i]);
        real* const x = packed_;
        const std::size_t stride = stride_;
        const std::size_t padded = (count_ + lanes - 1) / lanes * lanes;
        INDEPENDENT_ITERATIONS
        for (std::size_t k = 0; k < padded; ++k) {
            meet(K::minus(K::vec3(x[k], x[k + stride], x[k + 2 * stride]), centre),
                 Record<Real>{x + k + 3 * stride, stride});
        }
    }

    // The same with a candidate in each lane. `Vec3s` is a Vec3 of Wides.
    template <class Vec3s, class Meet>
    [[gnu::always_inline]] void neighbours_in_lanes(uint i, Meet meet) const {
        const Vec3 centre = rows_.point_of(own_.positions[i]);
        const std::size_t stride = stride_;
        for (real *x = packed_, *end = x + count_; x < end; x += lanes) {
            const LaneRecord<Real> point{x, stride};
            meet(Vec3s{point[0] - centre.x, point[1] - centre.y, point[2] - centre.z},
                 LaneRecord<Real>{x + 3 * stride, stride});
        }
    }

  private:
    static constexpr uint lanes = L::count;
    static constexpr int planes = 3 + Fields + int(scatters);
    // A larger group shares the cost of packing among more particles, but each of them then
    // evaluates more candidates that are out of its range.
    static constexpr uint largest_group = 7;
    // Threads divide the particles at multiples of this, `Launch::batch`. No group crosses such a
    // multiple, so the sums do not depend on the number of threads.
    static constexpr uint batch = 32;

    [[nodiscard]] Record<Real> copied(std::size_t slot) const {
        return {copied_ + slot + 3 * stride_, stride_};
    }

    // Copies the candidates of the particles from `first` to `last`, if they have any.
    template <class Fill>
    bool copy_candidates(uint first, uint last, Fill fill) {
        const uint slots = rows_.find_runs(own_.cells[first], own_.cells[last], scatters);
        if (slots == 0) return false;
        // Each plane has a spare vector for padding. The stride is an odd multiple of 16 reals, so
        // that the planes map to different cache sets.
        const std::size_t stride = stride_ = (slots + 31) / 16 * 16 | 16U;
        copied_ = static_cast<real*>(thread_scratch(2 * planes * stride * sizeof(real)));
        packed_ = copied_ + planes * stride;

        // Compiled code may round differently in different lanes. Copies start at a multiple of the
        // vector's length, so a candidate has the same lane wherever its run begins.
        for (const auto run : rows_) {
            for (uint j = run.begin - run.begin % lanes; j < run.end; j += lanes) {
                if (j + lanes > total_) {
                    copy_last(j, run, fill);
                    break;
                }
                real* const x = copied_ + (j + run.to_slot);
                L::spread(candidates_.positions + j, run.origin, x, stride);
                INDEPENDENT_ITERATIONS
                IN_LANES
                for (std::size_t k = 0; k < lanes; ++k)
                    fill(j + k, Record<Real>{x + k + 3 * stride, stride});
            }
        }
        if constexpr (scatters) {
            real* const sources = &copied(0)[Fields];
            for (std::size_t k = 0; k < slots; ++k)
                sources[k] = __builtin_bit_cast(real, fixed_point(k));
        }
        return true;
    }

    // Copies the last particles of a layer, where a whole vector would read past the end.
    template <class Fill>
    [[gnu::cold, gnu::noinline]] void copy_last(uint first, typename Rows<Real>::Run run,
                                                Fill fill) {
        Position positions[lanes] = {};
        __builtin_memcpy(positions, candidates_.positions + first,
                         (total_ - first) * sizeof(Position));
        L::spread(positions, run.origin, copied_ + (first + run.to_slot), stride_);
        for (uint j = first; j < total_; ++j) fill(j, copied(j + run.to_slot));
    }

    template <class Wanted, class Visit>
    void visit_groups(uint begin, uint end, Wanted wanted, Visit visit) {
        while (begin < end) {
            uint members[batch];
            uint left = 0;
            for (const uint limit = lesser(end, (begin / batch + 1) * batch); begin < limit;
                 ++begin) {
                if (wanted(begin)) members[left++] = begin;
            }
            // The particles are split into groups of nearly equal size. Where they are sparse, as
            // in spray, a group is shortened so that it spans only a few cells.
            for (const uint* group = members; left > 0;) {
                uint size = left / ((left + largest_group - 1) / largest_group);
                while (own_.cells[group[size - 1]] - own_.cells[group[0]] > longest_group_) --size;
                if (size <= 4 ? pack<4>(group, size) : pack<largest_group>(group, size)) {
                    for (uint k = 0; k < size; ++k) visit(group[k]);
                    if constexpr (scatters) unpack();
                }
                group += size;
                left -= size;
            }
        }
    }

    // Packs the candidates that are in range of any particle of a group. Returns false if there are
    // none.
    template <uint Most>
    [[gnu::noinline]] bool pack(const uint* group, uint size) {
        // For a candidate p and a particle c, |p - c|² - radius² is |p|² + slope · p + level. Only
        // the linear part depends on c, so |p|² is added once, to the least of those parts.
        Vec3 slopes[Most];
        real levels[Most];
        Vec3 low = rows_.point_of(own_.positions[group[0]]);
        Vec3 high = low;
        for (uint k = 0; k < Most; ++k) {
            const Vec3 c = rows_.point_of(own_.positions[group[lesser(k, size - 1)]]);
            low = {lesser(low.x, c.x), lesser(low.y, c.y), lesser(low.z, c.z)};
            high = {greater(high.x, c.x), greater(high.y, c.y), greater(high.z, c.z)};
            slopes[k] = K::scale(c, -2);
            levels[k] = K::dot3(c, c) - Rows<Real>::radius_squared;
        }
        typename Rows<Real>::Chord chords[Rows<Real>::most_runs];
        const uint runs =
            rows_.trim(low, high, own_.cells[group[0]], own_.cells[group[size - 1]], chords);

        const std::size_t stride = stride_;
        real* const copied = copied_;
        real* next = packed_;
        for (uint r = 0; r < runs; ++r) {
            real* from = copied + chords[r].slot;
            for (int left = chords[r].length; left > 0; left -= lanes, from += lanes) {
                const LaneRecord<Real> p{from, stride};
                const auto linear = [&](uint k) {
                    return (levels[k] + slopes[k].x * p[0] + slopes[k].y * p[1] +
                            slopes[k].z * p[2])
                        .lanes;
                };
                auto least = linear(0);
                for (uint k = 1; k < Most; ++k) least = lesser(linear(k), least);
                const auto beyond = least + p[0] * p[0] + p[1] * p[1] + p[2] * p[2];
                next += L::template pack<planes>(L::negative(beyond.lanes, L::first(left)), from,
                                                 next, stride);
            }
        }
        // The last vector is filled with candidates that are far away.
        const typename L::Reals zero{};
        for (int plane = 0; plane < planes; ++plane)
            L::store(next + plane * stride, plane == 0 ? zero + 60 * RADIUS_UNITS : zero);
        count_ = next - packed_;
        return count_ > 0;
    }

    // Puts the summed fields back where they were packed from.
    void unpack() const {
        for (std::size_t k = 0; k < count_; ++k) {
            const Record<Real> record{packed_ + k + 3 * stride_, stride_};
            const Record<Real> source =
                copied(__builtin_bit_cast(fixed_point, real(record[Fields])));
            for (int field = 0; field < Summed; ++field) source[field] = record[field];
        }
    }

    Rows<Real> rows_;
    const uint* starts_;
    Layer candidates_;
    uint total_;          // of the candidates
    uint longest_group_;  // in cells
    Layer own_{};

    std::size_t stride_ = 0;  // between the planes of both copies
    real* copied_ = nullptr;
    real* packed_ = nullptr;
    std::size_t count_ = 0;  // that are packed
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
