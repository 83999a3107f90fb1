// Plans where each point's links lie on a device. kernels/solids/springs.h describes the rows and
// slices.
#pragma once

#include <vector>

#include "kernels/physics/source.hpp"

namespace springtide {

// Rows are sorted by length among neighbouring points. Among few, a block's own points share their
// cache lines, which counts when rows are short. Among many, slices have fewer gaps.
enum class RowOrder : std::uint32_t { close = 256, even = 8192 };

template <class Real>
class LinkRows {
  public:
    using K = kernels::Source<Real>;

    // A point with more than `longest` links gets several rows, and one with none gets no row.
    LinkRows(const std::vector<std::uint32_t>& degrees, std::uint32_t longest,
             RowOrder order = RowOrder::even);

    // Where a point's next link goes.
    std::uint32_t take_place(std::uint32_t point) {
        Cursor& cursor = cursors_[point];
        if (cursor.used == cursor.length) {
            ++cursor.row;
            cursor.used = 0;
        }
        return slice_starts[cursor.row / SLICE_ROWS] + cursor.row % SLICE_ROWS +
               SLICE_ROWS * cursor.used++;
    }

    // The links, and the gaps after rows that are shorter than their slice.
    [[nodiscard]] std::size_t places() const { return slice_starts.back(); }

    std::vector<typename K::LinkRow> rows;
    std::vector<std::uint32_t> slice_starts;

    // The first rows are those of points that have several. Each gives a partial sum, and the folds
    // add those up, one round after another.
    std::uint32_t split_rows = 0;
    std::uint32_t partials = 0;
    std::vector<std::vector<typename K::Fold>> folds;

  private:
    struct Cursor {
        std::uint32_t row, length, used;
    };

    void plan_folds(std::uint32_t point, std::uint32_t begin, std::uint32_t end);

    std::vector<Cursor> cursors_;
};

}  // namespace springtide
