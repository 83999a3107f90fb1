// The CPU's walk over neighbours.
//
// The portable walk has short runs of packed records, which vectorise badly. Here the candidates of
// a strip of cells along x are copied once into planes of reals, with all rows merged in order of
// x. Each particle of the strip then meets one long, contiguous run, in a loop that vectorises.
// A step is about four times as fast.
#pragma once

#include "kernels/source.hpp"
#include "kernels/table.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// `Fields` is how many reals a candidate brings besides its position.
template <class Real, int Fields>
class Strip {
    using K = Source<Real>;
    using real = Real;
    using tick = typename K::tick;
    using Grid = typename K::Grid;
    using Position = typename K::Position;
    using Vec3 = typename K::Vec3;

  public:
    // One candidate's fields.
    struct Record {
        real* first;
        std::size_t stride;
        [[gnu::always_inline]] real& operator[](int field) const { return first[field * stride]; }
        [[gnu::always_inline]] void put(int field, typename K::Vec4 value) const {
            (*this)[field] = value.x;
            (*this)[field + 1] = value.y;
            (*this)[field + 2] = value.z;
            (*this)[field + 3] = value.w;
        }
        [[nodiscard, gnu::always_inline]] typename K::Vec4 get(int field) const {
            return {(*this)[field], (*this)[field + 1], (*this)[field + 2], (*this)[field + 3]};
        }
    };

    // Particles in sorted order.
    struct Layer {
        const uint* cells;
        const Position* positions;
    };

    Strip(const Grid& grid, const uint* starts, Layer candidates)
        : grid_(grid), starts_(starts), candidates_(candidates) {}

    // Calls visit(i) for each wanted particle of `own` in [begin, end) that has candidates, with
    // the strip ready for neighbours(i). fill(j, record) copies the fields of candidate j.
    template <class Wanted, class Fill, class Visit>
    void walk(Layer own, uint begin, uint end, Wanted wanted, Fill fill, Visit visit) {
        own_ = own;

        while (begin < end) {
            if (!wanted(begin)) {
                ++begin;
                continue;
            }
            const Extent strip = strip_of(begin);
            const bool any = stage(strip, false, fill);
            for (; begin < end && own.cells[begin] - first_cell_ < uint(strip.cells); ++begin) {
                if (any && wanted(begin)) visit(begin);
            }
        }
    }

    // The same for a scatter among the candidates themselves, which leaves out the earlier rows. It
    // takes whole strips, those that start in [begin, end), and ends each with flush(record) for
    // every candidate.
    template <class Fill, class Visit, class Flush>
    void scatter(uint begin, uint end, Fill fill, Visit visit, Flush flush) {
        own_ = candidates_;
        while (begin < end) {
            const Extent strip = strip_of(begin);
            const uint after = starts_[first_cell_ + strip.cells];
            if (begin == starts_[first_cell_] && stage(strip, true, fill)) {
                for (uint i = begin; i < after; ++i) visit(i);
                for (uint k = 0; k < column_starts_[strip.cells + 2 * grid_.x.reach]; ++k)
                    flush(Record{planes_ + k + 3 * stride_, stride_});
            }
            begin = after;
        }
    }

    // Calls meet(offset, record) for every candidate of particle i.
    template <class Meet>
    [[gnu::always_inline]] void neighbours(uint i, Meet meet) const {
        const uint column = own_.cells[i] - first_cell_;
        const uint begin = column_starts_[column];
        const uint count = column_starts_[column + 2 * grid_.x.reach + 1] - begin;
        const Vec3 centre = K::offset_to(origin_, own_.positions[i]);
        real* const x = planes_ + begin;
        const std::size_t stride = stride_;
        // Whole vectors only: what follows the run is further along x, and so out of range.
        const std::size_t padded = (count + lanes - 1) / lanes * lanes;
#ifndef __clang__
#pragma GCC ivdep
#endif
        for (std::size_t k = 0; k < padded; ++k) {
            meet(K::minus(K::vec3(x[k], x[k + stride], x[k + 2 * stride]), centre),
                 Record{x + k + 3 * stride, stride});
        }
    }

  private:
    static constexpr uint lanes = SPRINGTIDE_VECTOR_BITS / 8 / sizeof(Real);
    // Cells are at least an eighth of the radius long, and half of it across.
    static constexpr int most_columns = 8 * 8 + 2 * 8 + 1;
    static constexpr int most_runs = 5 * 5 * 3;

    // The part of a row that lies beside the strip.
    struct Run {
        uint first_cell;
        int first_column, columns;
        Position origin;
    };

    struct Extent {
        int first, cells, y, z;
    };

    // Strips are cut at fixed cells, so the sums do not depend on how threads share the work.
    Extent strip_of(uint i) {
        const int length = greater(1, static_cast<int>(8 * RADIUS_TICKS * grid_.x.inverse_width));
        const auto locus = K::locate(grid_, own_.positions[i], own_.cells[i]);
        const int first = locus.x - locus.x % length;
        first_cell_ = K::cell_at(grid_, first, locus.y, locus.z);
        return {first, lesser(length, grid_.x.cells - first), locus.y, locus.z};
    }

    int find_runs(int first, int columns, int own_y, int own_z, bool later, Run* runs) const {
        int count = 0;
        FOR_EACH_SPAN(grid_) {
            const int image_y = K::image_of(grid_.y, own_y + away_y);
            const int image_z = K::image_of(grid_.z, own_z + away_z);
            const int y = own_y + away_y - image_y * grid_.y.cells;
            const int z = own_z + away_z - image_z * grid_.z.cells;
            const int x = first - image_x * grid_.x.cells;
            const int from = greater(x, 0);
            const int to = lesser(x + columns, grid_.x.cells);
            if (from >= to || !K::on_axis(grid_.y, y) || !K::on_axis(grid_.z, z)) continue;
            const uint cell = K::cell_at(grid_, from, y, z);
            if (starts_[cell] == starts_[cell + to - from]) continue;
            if (later && cell + to - from <= first_cell_) continue;
            runs[count++] = {cell,
                             from - x,
                             to - from,
                             {origin_.x - tick(image_x) * K::period_of(grid_.x),
                              origin_.y - tick(image_y) * K::period_of(grid_.y),
                              origin_.z - tick(image_z) * K::period_of(grid_.z), 0}};
        }
        return count;
    }

    template <class Fill>
    bool stage(Extent strip, bool later, Fill fill) {
        const auto [first, cells, y, z] = strip;
        origin_ = {tick(first + cells / 2) * tick(grid_.x.width), tick(y) * tick(grid_.y.width),
                   tick(z) * tick(grid_.z.width), 0};
        const int columns = cells + 2 * grid_.x.reach;
        Run runs[most_runs];
        const int run_count = find_runs(first - grid_.x.reach, columns, y, z, later, runs);
        if (run_count == 0) return false;

        // A counting sort by column.
        uint places[most_columns] = {};
        for (int r = 0; r < run_count; ++r) {
            const uint* start = starts_ + runs[r].first_cell;
            for (int c = 0; c < runs[r].columns; ++c) {
                places[runs[r].first_column + c] += start[c + 1] - start[c];
            }
        }
        column_starts_[0] = 0;
        for (int c = 0; c < columns; ++c) {
            column_starts_[c + 1] = column_starts_[c] + places[c];
            places[c] = column_starts_[c];
        }
        const uint total = column_starts_[columns];
        stride_ = (total + lanes) | 16U;  // Not a multiple of the cache's stride.
        planes_ = static_cast<real*>(thread_scratch((3 + Fields) * stride_ * sizeof(real)));

        for (int r = 0; r < run_count; ++r) copy_run(runs[r], places, fill);
        for (int plane = 0; plane < 3 + Fields; ++plane) {
            const real padding = plane == 0 ? 60 * RADIUS_TICKS : 0;
            for (uint k = 0; k < lanes; ++k) planes_[plane * stride_ + total + k] = padding;
        }
        return true;
    }

    template <class Fill>
    [[gnu::always_inline]] void copy_run(const Run& run, uint* places, Fill fill) {
        real* const planes = planes_;
        const std::size_t stride = stride_;
        const uint end = starts_[run.first_cell + run.columns];
        for (uint j = starts_[run.first_cell]; j < end; ++j) {
            const Vec3 offset = K::offset_to(run.origin, candidates_.positions[j]);
            const uint column = candidates_.cells[j] - run.first_cell + run.first_column;
            real* const x = planes + places[column]++;
            x[0] = offset.x;
            x[stride] = offset.y;
            x[2 * stride] = offset.z;
            fill(j, Record{x + 3 * stride, stride});
        }
    }

    Grid grid_;
    const uint* starts_;
    Layer candidates_;
    Layer own_{};
    Position origin_{};
    uint first_cell_ = 0;
    uint column_starts_[most_columns + 1] = {};
    real* planes_ = nullptr;
    std::size_t stride_ = 0;
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
