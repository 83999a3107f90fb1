#include "engine/step/link_rows.hpp"

#include <algorithm>
#include <limits>

#include "engine/base/errors.hpp"

namespace springtide {
namespace {

constexpr std::uint32_t longest_fold = 32;

std::uint32_t pieces_of(std::uint32_t count, std::uint32_t longest) {
    return count == 0 ? 0 : (count - 1) / longest + 1;
}

}  // namespace

template <class Real>
LinkRows<Real>::LinkRows(const std::vector<std::uint32_t>& degrees, std::uint32_t longest,
                         RowOrder order)
    : cursors_(degrees.size()) {
    // Within a window of points, rows of a length go together, so that slices have few gaps. Beyond
    // that the points keep their order, and with it whatever locality they had.
    std::vector<std::vector<std::uint32_t>> by_length;
    for (const bool split : {true, false}) {
        split_rows = partials = std::uint32_t(rows.size());
        const std::size_t window = split ? degrees.size() : std::size_t(order);
        for (std::size_t first = 0; first < degrees.size(); first += window) {
            for (auto point = std::uint32_t(first);
                 point < std::min(first + window, degrees.size()); ++point) {
                if (degrees[point] == 0 || (degrees[point] > longest) != split) continue;
                const std::uint32_t length = cursors_[point].length =
                    pieces_of(degrees[point], pieces_of(degrees[point], longest));
                if (by_length.size() <= length) by_length.resize(length + 1);
                by_length[length].push_back(point);
            }
            for (auto length = std::uint32_t(by_length.size()); length-- > 1;) {
                for (const std::uint32_t point : by_length[length]) {
                    cursors_[point].row = std::uint32_t(rows.size());
                    for (std::uint32_t done = 0; done < degrees[point]; done += length)
                        rows.push_back({point, std::min(length, degrees[point] - done)});
                }
                by_length[length].clear();
            }
        }
    }
    for (std::uint32_t row = 0; row < split_rows;) {
        const std::uint32_t point = rows[row].point;
        const std::uint32_t begin = row;
        row += pieces_of(degrees[point], cursors_[point].length);
        plan_folds(point, begin, row);
    }

    std::size_t place = 0;
    for (std::size_t first = 0; first < rows.size(); first += SLICE_ROWS) {
        slice_starts.push_back(std::uint32_t(place));
        std::size_t length = 0;
        for (std::size_t row = first; row < std::min(rows.size(), first + SLICE_ROWS); ++row)
            length = std::max<std::size_t>(length, rows[row].links);
        place += SLICE_ROWS * length;
    }
    if (place > std::numeric_limits<std::uint32_t>::max())
        throw InputError("the scene has too many springs or elements: the limit is 4e9 links.");
    slice_starts.push_back(std::uint32_t(place));
}

template <class Real>
void LinkRows<Real>::plan_folds(std::uint32_t point, std::uint32_t begin, std::uint32_t end) {
    for (std::size_t round = 0;; ++round) {
        if (folds.size() == round) folds.emplace_back();
        if (end - begin <= longest_fold) {
            folds[round].push_back({begin, end, point, 1});
            return;
        }
        const std::uint32_t next = partials;
        for (; begin < end; begin += longest_fold)
            folds[round].push_back({begin, std::min(end, begin + longest_fold), partials++, 0});
        begin = next;
        end = partials;
    }
}

template class LinkRows<float>;
template class LinkRows<double>;

}  // namespace springtide
