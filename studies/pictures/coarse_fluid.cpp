#include "studies/pictures/coarse_fluid.hpp"

#include <tbb/parallel_sort.h>

#include <cmath>

#include "engine/model/fluid/flows.hpp"
#include "engine/model/shared_rows.hpp"

namespace springtide {
namespace {

constexpr double most_for_each_pixel = 8;
// A cell that is at least this full always becomes a particle, which keeps a surface smooth. One
// with less has a chance in proportion, so that spray does not swell.
constexpr double sure_share = 1.0 / 3;

// A fluid, and a cell of the coarse lattice.
using Cell = std::array<std::int32_t, 4>;

std::uint64_t hash_of(const Cell& cell) {
    const std::string_view bytes(reinterpret_cast<const char*>(cell.data()), sizeof cell);
    return std::hash<std::string_view>()(bytes);
}

// Gives the first of the rows the mean of their values, if the state has that column.
template <class Value>
void average(std::vector<Value>& column, std::span<const std::uint32_t> rows) {
    if (column.empty()) return;
    for (const std::uint32_t row : rows.subspan(1)) column[rows[0]] += column[row];
    column[rows[0]] /= double(rows.size());
}

// Each cell goes to one rank, so the result does not depend on which of them had its particles.
// A merged particle has the lowest id of its cell. Solids stay on rank 0.
void merge(const Model& model, Particles& state, double coarseness) {
    const Ranks& ranks = *model.ranks;
    const double width = coarseness * model.scene.simulation.spacing;
    const auto cell_of = [&](std::size_t row) {
        const Eigen::Vector3i site =
            ((state.position[row] - model.domain.min()) / width).array().floor().cast<int>();
        return Cell{std::int32_t(state.object[row]), site.x(), site.y(), site.z()};
    };
    Routes routes(ranks.count());
    for (std::uint32_t row = 0; row < state.size(); ++row)
        routes[model.is_fluid(state.object[row]) ? hash_of(cell_of(row)) % routes.size() : 0]
            .push_back(row);
    send_rows(ranks, routes, state);

    std::vector<std::uint32_t> order;
    std::vector<std::uint32_t> solids;
    for (std::uint32_t row = 0; row < state.size(); ++row)
        (model.is_fluid(state.object[row]) ? order : solids).push_back(row);
    std::vector<Cell> cells(state.size());
    for_each_in_parallel(order.size(), [&](std::size_t k) { cells[order[k]] = cell_of(order[k]); });
    tbb::parallel_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
        return std::tie(cells[a], state.id[a]) < std::tie(cells[b], state.id[b]);
    });

    const double sure = sure_share * std::pow(coarseness, model.dimensions());
    std::vector<std::uint32_t> kept;
    for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
        const Cell& cell = cells[order[first]];
        while (end < order.size() && cells[order[end]] == cell) ++end;
        const std::span rows(&order[first], end - first);
        if (double(rows.size()) < sure * std::ldexp(double(hash_of(cell)), -64)) continue;
        average(state.position, rows);
        average(state.velocity, rows);
        average(state.density, rows);
        average(state.vorticity, rows);
        average(state.viscosity, rows);
        kept.push_back(rows[0]);
    }
    tbb::parallel_sort(kept.begin(), kept.end(),
                       [&](std::uint32_t a, std::uint32_t b) { return state.id[a] < state.id[b]; });
    kept.insert(kept.end(), solids.begin(), solids.end());
    send_rows(Ranks::alone(), {kept}, state);
}

}  // namespace

// Merging starts at two particles into one.
double coarseness_for(const Model& model, double pixels) {
    const double merged = std::min(double(fluid_capacity(model)) / (most_for_each_pixel * pixels),
                                   double(model.ranks->count()));
    return merged <= 1 ? 1 : std::pow(std::max(merged, 2.0), 1.0 / model.dimensions());
}

Particles gather_coarsely(const Model& model, Particles state, double coarseness) {
    if (coarseness > 1) merge(model, state, coarseness);
    put_in_order_of_id(model, state, true);
    return state;
}

}  // namespace springtide
