// The geometry of the CPU's SIMD tiles: which rows of cells supply a tile's candidates, and which
// part of each row is in range of a group of particles.
#pragma once

#include "kernels/backends/cpu/lanes.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// A tile serves the particles in a piece of one row of cells, about eight search radii long. A
// column is a cell's x index from the start of that piece. Positions are in fixed-point units from
// the tile's middle, which keeps their rounding error small. Each candidate has a slot, its index
// in the tile's planes, and slots are assigned row after row.
template <class Real>
class Rows {
    using K = Source<Real>;
    using real = Real;
    using fixed_point = typename K::fixed_point;
    using Grid = typename K::Grid;
    using Position = typename K::Position;
    using Vec3 = typename K::Vec3;
    static constexpr uint lanes = Lanes<Real>::count;

  public:
    // The search sphere is a little too large, so that rounding never loses a neighbour.
    static constexpr real radius_squared = REAL(1.001) * RADIUS_UNITS * RADIUS_UNITS;

    // Cells are at least half the radius across, so there are at most 5 × 5 rows in each of three
    // periodic images. Those 75 are rounded up to a whole number of vectors.
    static constexpr int most_runs = 80;

    // The candidates [begin, end) of one row, in one periodic image.
    struct Run {
        uint begin, end;
        uint to_slot;  // what to add to a candidate's index

        Position origin;
    };

    // The slots of a run that are left after trim().
    struct Chord {
        uint slot;
        int length;
    };

    // One tile begins at `first_column`, so a thin slab of a rank is not cut in two.
    Rows(const Grid& grid, const uint* starts, int first_column)
        : grid_(grid),
          starts_(starts),
          length_(greater(1, static_cast<int>(8 * RADIUS_UNITS * grid.x.inverse_width))),
          shift_(length_ - first_column % length_) {}

    // Tiles are cut at fixed cells, so the sums do not depend on how threads share the work.
    void move_to(uint cell) {
        const auto locus = K::locate(grid_, {}, cell);
        const int start = locus.x - (locus.x + shift_) % length_;
        first_ = greater(start, 0);
        y_ = locus.y;
        z_ = locus.z;
        first_cell_ = K::cell_at(grid_, first_, y_, z_);
        columns_ = lesser(start + length_, grid_.x.cells) - first_;
        origin_ = {fixed_point(grid_.x.first + first_ + columns_ / 2) * fixed_point(grid_.x.width),
                   fixed_point(grid_.y.first + y_) * fixed_point(grid_.y.width),
                   fixed_point(grid_.z.first + z_) * fixed_point(grid_.z.width), 0};
    }

    [[nodiscard]] uint first_cell() const { return first_cell_; }
    [[nodiscard]] uint end_cell() const { return first_cell_ + columns_; }
    [[nodiscard]] Vec3 point_of(Position position) const { return K::offset_to(origin_, position); }

    // Finds the runs within reach of the tile's cells from `from_cell` to `to_cell`, and returns
    // how many slots they take. A scatter sets `later`, to skip the rows that sort before the tile.
    [[gnu::noinline]] uint find_runs(uint from_cell, uint to_cell, bool later) {
        const Grid grid = grid_;
        const uint* const starts = starts_;

        const uint earliest = later ? first_cell_ + 1 : 0;
        const int own_y = y_;
        const int own_z = z_;
        uint slots = 0;
        uint count = 0;
        for (int image_x = -grid.x.periodic; image_x <= grid.x.periodic; ++image_x) {
            const int x = first_ - image_x * grid.x.cells;
            const int from = greater(column_of(from_cell) - grid.x.reach, -x);
            const int to = lesser(column_of(to_cell) + grid.x.reach + 1, grid.x.cells - x);
            for (int away_z = -grid.z.reach; from < to && away_z <= grid.z.reach; ++away_z) {
                const int image_z = K::image_of(grid.z, own_z + away_z);
                const int z = own_z + away_z - image_z * grid.z.cells;
                if (!K::on_axis(grid.z, z)) continue;
                for (int away_y = -grid.y.reach; away_y <= grid.y.reach; ++away_y) {
                    const int image_y = K::image_of(grid.y, own_y + away_y);
                    const int y = own_y + away_y - image_y * grid.y.cells;
                    if (!K::on_axis(grid.y, y)) continue;
                    const uint cell = K::cell_at(grid, 0, y, z) + x;
                    const uint begin = starts[cell + from];
                    const uint end = starts[cell + to];
                    if (begin == end || cell + to < earliest) continue;

                    // Candidates are copied in whole, aligned vectors, so a run's slots are rounded
                    // outwards at both ends.
                    const uint copied = begin - begin % lanes;
                    runs_[count] = {begin,
                                    end,
                                    slots - copied,
                                    {origin_.x - fixed_point(image_x) * K::period_of(grid.x),
                                     origin_.y - fixed_point(image_y) * K::period_of(grid.y),
                                     origin_.z - fixed_point(image_z) * K::period_of(grid.z), 0}};
                    cells_[count] = cell;
                    from_[count] = from;
                    to_[count] = to;
                    corner_y_[count] = real(away_y) * real(grid.y.width);
                    corner_z_[count++] = real(away_z) * real(grid.z.width);
                    slots += (end - copied + lanes - 1) / lanes * lanes;
                }
            }
        }
        count_ = count;
        return slots;
    }

    [[nodiscard]] const Run* begin() const { return runs_; }
    [[nodiscard]] const Run* end() const { return runs_ + count_; }

    // Trims each run to the cells in range of the box from `low` to `high`, whose particles lie in
    // the cells from `from_cell` to `to_cell`. Writes one chord for each run, and returns their
    // number.
    [[gnu::noinline]] uint trim(Vec3 low, Vec3 high, uint from_cell, uint to_cell,
                                Chord* chords) const {
        const int least = column_of(from_cell) - grid_.x.reach;
        const int most = column_of(to_cell) + grid_.x.reach + 1;
        const int middle = columns_ / 2;
        const real per_unit = grid_.x.inverse_width;
        low.y -= real(grid_.y.width);
        low.z -= real(grid_.z.width);
        uint firsts[most_runs];
        uint ends[most_runs];
        const uint count = count_;
        const std::size_t padded = std::size_t{(count + 15) / 16} * 16;
        for (std::size_t r = 0; r < padded; ++r) {
            const real y = greater(greater(corner_y_[r] - high.y, low.y - corner_y_[r]), real{0});
            const real z = greater(greater(corner_z_[r] - high.z, low.z - corner_z_[r]), real{0});
            const real room = greater(radius_squared - y * y - z * z, real{0});
            const real half_chord = square_root(room);
            const int first = middle + int(round_down((low.x - half_chord) * per_unit));
            const int last = middle + int(round_down((high.x + half_chord) * per_unit));
            const int from = lesser(greater(greater(first, least), from_[r]), to_[r]);
            const int to = lesser(lesser(last + 1, most), to_[r]);
            firsts[r] = cells_[r] + from;
            ends[r] = cells_[r] + (room > 0 ? greater(to, from) : from);
        }

        const uint* const starts = starts_;
        for (uint r = 0; r < count; ++r) {
            const uint first = starts[firsts[r]];
            chords[r] = {first + runs_[r].to_slot, int(starts[ends[r]] - first)};
        }
        return count;
    }

  private:
    [[nodiscard]] int column_of(uint cell) const { return int(cell - first_cell_); }

    Grid grid_;
    const uint* starts_;
    int length_, shift_;

    int first_ = 0, y_ = 0, z_ = 0, columns_ = 0;
    uint first_cell_ = 0;
    Position origin_{};

    uint count_ = 0;
    Run runs_[most_runs] = {};
    uint cells_[most_runs] = {};                     // each run's cell at column 0
    int from_[most_runs] = {}, to_[most_runs] = {};  // each run's columns
    real corner_y_[most_runs] = {}, corner_z_[most_runs] = {};
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
