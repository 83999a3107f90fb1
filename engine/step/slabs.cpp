#include "engine/step/slabs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/model/fluid/flows.hpp"
#include "engine/step/grid_request.hpp"

namespace springtide {
namespace {

// Between two plans, fluid at half the sound speed travels this far, in search radii, and an inlet
// at that speed lets in so many layers.
constexpr int radii_between_plans = 2;
constexpr std::size_t layers_between_plans = 8;

// The longest axis gives the smallest seams. Fluid may spread over all of the domain's floor, but
// not up to its top. A periodic axis has one seam more, and no windows.
int choose_axis(const Model& model) {
    Bounds fluid;
    for (std::size_t row = 0; row < model.first_solid_row(); ++row)
        fluid.extend(model.particles.position[row]);
    const Vector upright = model.numerics.balanced_gravity.normalized().cwiseAbs();
    const Vector filled = model.ranks->around(fluid).sizes();
    Vector lengths = model.domain.sizes();
    for (int axis = 0; axis < 3; ++axis) {
        if (upright[axis] > 0.7) lengths[axis] = filled[axis];
        if (model.scene.simulation.periodic[axis]) lengths[axis] *= 0.7;
    }
    return int(std::max_element(lengths.begin(), lengths.end()) - lengths.begin());
}

}  // namespace

Slabs::Slabs(const Model& model, int ghost_radii)
    : axis_(choose_axis(model)), sites_(model.inlet_sites() + outlet_sites(model.scene)) {
    const GridLayout<double> layout(grid_for(model));
    const auto& grid = layout.whole_grid();
    const auto along = std::array{grid.x, grid.y, grid.z}[axis_];
    columns_ = along.cells;
    periodic_ = along.periodic != 0;
    reach_ = std::max(along.reach, 1);
    ghosts_ = ghost_radii * reach_;
    origin_ = layout.coordinate(axis_, 0, 0);
    width_ = layout.cell_widths()[axis_];
    active_ = std::clamp(columns_ / least_width(), 1, model.ranks->count());
    rooms_.resize(model.ranks->count());
}

std::optional<int> Slabs::neighbour(int rank, int side) const {
    const int other = rank + 2 * side - 1;
    if (rank >= active_ || active_ == 1) return std::nullopt;
    if (other >= 0 && other < active_) return other;
    return periodic_ ? std::optional((other + active_) % active_) : std::nullopt;
}

int Slabs::column_of(const Vector& point) const {
    double column = std::floor((point[axis_] - origin_) / width_);
    if (periodic_) column -= columns_ * std::floor(column / columns_);
    return column > 0 ? int(std::min(column, columns_ - 1.0)) : 0;
}

Slabs::Counts Slabs::count(std::span<const Vector> points) const {
    Counts counts(columns_);
    for (const Vector& point : points) ++counts[column_of(point)];
    return counts;
}

// The extra column allows for a point that the device rounds into the next.
template <class Columns>
std::vector<std::vector<int>> Slabs::takers_of(Columns columns) const {
    std::vector<std::vector<int>> takers(columns_);
    for (int rank = 0; rank < active_; ++rank) {
        const int first = columns(rank).first - 1;
        const int end = columns(rank).end + 1;
        for (int column = first; column < end; ++column) {
            if (periodic_ && column - first < columns_)
                takers[(column % columns_ + columns_) % columns_].push_back(rank);
            if (!periodic_ && column >= 0 && column < columns_) takers[column].push_back(rank);
        }
    }
    return takers;
}

Routes Slabs::routes_of(std::span<const Vector> points) const {
    const auto takers = takers_of([&](int rank) {
        return GridWindow{axis_, seams_[rank] - ghosts_, seams_[rank + 1] + ghosts_};
    });
    Routes routes(rooms_.size());
    for (std::uint32_t row = 0; row < points.size(); ++row) {
        for (const int rank : takers[column_of(points[row])]) routes[rank].push_back(row);
    }
    return routes;
}

std::vector<WallParticle> Slabs::walls_in_window(const Model& model) const {
    const auto takers = takers_of([&](int rank) { return window(rank); });
    std::vector<std::vector<WallParticle>> lists(rooms_.size());
    for (const WallParticle& sample : model.walls) {
        if (model.solids[sample.wall].moves) continue;
        for (const int rank : takers[column_of(sample.position)]) lists[rank].push_back(sample);
    }
    return model.ranks->exchange(
        std::vector<std::span<const WallParticle>>(lists.begin(), lists.end()));
}

// A slab is wide enough that only its two neighbours need any of its particles.
std::vector<int> Slabs::even_seams(const Counts& counts, const std::vector<double>& shares) const {
    std::vector<double> before(columns_ + 1);
    std::partial_sum(counts.begin(), counts.end(), before.begin() + 1);
    const double all_shares = std::accumulate(shares.begin(), shares.begin() + active_, 0.0);
    std::vector<int> seams(rooms_.size() + 1, columns_);
    seams[0] = 0;
    double share = 0;
    for (int k = 1; k < active_; ++k) {
        share += shares[k - 1] / all_shares;
        const double wanted = std::min(share, 1.0) * before.back();
        auto seam = int(std::ranges::lower_bound(before, wanted) - before.begin());
        if (seam > 0 && wanted - before[seam - 1] < before[seam] - wanted) --seam;
        seams[k] = std::clamp(seam, seams[k - 1] + least_width(),
                              columns_ - (active_ - k) * least_width());
    }
    return seams;
}

void Slabs::place(const Counts& counts, const std::vector<double>& shares) {
    seams_ = aims_ = even_seams(counts, shares);
    rooms_.assign(rooms_.size(), {});
}

void Slabs::aim(const Counts& counts, const std::vector<double>& shares) {
    aims_ = even_seams(counts, shares);
    for (std::size_t k = 0; k < aims_.size(); ++k)
        aims_[k] =
            std::clamp(aims_[k], seams_[k] - steps_between_plans, seams_[k] + steps_between_plans);
}

// Seams that each go towards an even one never come too close on the way.
bool Slabs::move() {
    if (seams_ == aims_) return false;
    for (std::size_t k = 0; k < seams_.size(); ++k)
        seams_[k] += std::clamp(aims_[k] - seams_[k], -1, 1);
    return true;
}

auto Slabs::room_for(int rank, const Counts& counts, bool ample) const -> Room {
    const int first = std::min(seams_[rank], aims_[rank]);
    const int end = std::max(seams_[rank + 1], aims_[rank + 1]);
    const auto between = [&](int from, int to) {
        double sum = 0;
        for (int column = from; column < to && rank < active_; ++column) {
            if (periodic_ || (column >= 0 && column < columns_))
                sum += counts[(column % columns_ + columns_) % columns_];
        }
        return sum;
    };
    // The last step's ghosts keep their places until the new ones have come in.
    const int near = ghosts_ + radii_between_plans * reach_;
    const double ghosts = between(first - ghosts_, first) + between(end, end + ghosts_);
    const double needed = between(first - near, end + near) + 1.5 * ghosts +
                          double((layers_between_plans + 1) * sites_) + 256;
    const int margin = near + (ample ? std::max(4 * reach_, (end - first) / 8) : 0);
    const GridWindow window = periodic_ ? GridWindow{axis_, 0, columns_}
                                        : GridWindow{axis_, std::max(first - margin, 0),
                                                     std::min(end + margin, columns_)};
    return {window, std::size_t(ample ? 1.2 * needed + 1024 : needed)};
}

bool Slabs::fit_rooms(const Counts& counts) {
    const auto fits = [&](int rank) {
        const Room least = room_for(rank, counts, false);
        const Room& room = rooms_[rank];
        return room.window.first <= least.window.first && room.window.end >= least.window.end &&
               room.capacity >= least.capacity && room.capacity <= 2 * least.capacity + 8192;
    };
    std::vector<int> ranks(rooms_.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    if (std::ranges::all_of(ranks, fits)) return false;
    for (const int rank : ranks) rooms_[rank] = room_for(rank, counts, true);
    return true;
}

void Slabs::save(SavedState& state) const {
    std::vector<std::uint64_t> rows;
    for (std::size_t rank = 0; rank < rooms_.size(); ++rank) {
        const auto [window, capacity] = rooms_[rank];
        for (const int column : {seams_[rank + 1], aims_[rank + 1], window.first, window.end})
            rows.push_back(std::uint64_t(column));
        rows.push_back(capacity);
    }
    state.put("ranks/slabs", std::move(rows), 5);
    state.put("ranks/columns", std::vector<double>{double(axis_), origin_, width_});
}

bool Slabs::restore(const SavedState& state) {
    if (!state.has("ranks/slabs") ||
        state.get<double>("ranks/columns") != std::vector<double>{double(axis_), origin_, width_})
        return false;
    const auto rows = state.get<std::uint64_t>("ranks/slabs");
    if (rows.size() != 5 * rooms_.size() || rows[rows.size() - 5] != std::uint64_t(columns_))
        return false;
    for (std::size_t rank = 0; rank < rooms_.size(); ++rank) {
        const std::uint64_t* const row = &rows[5 * rank];
        seams_[rank + 1] = int(row[0]);
        aims_[rank + 1] = int(row[1]);
        rooms_[rank] = {{axis_, int(row[2]), int(row[3])}, row[4]};
    }
    return true;
}

}  // namespace springtide
