#include "engine/model/shared_rows.hpp"

#include <algorithm>
#include <numeric>

namespace springtide {
namespace {

template <class Value>
void send_column(const Ranks& ranks, const Routes& routes, std::vector<Value>& values,
                 std::size_t width = 1) {
    std::vector<std::vector<Value>> lists(routes.size());
    for (std::size_t rank = 0; rank < routes.size() && !values.empty(); ++rank) {
        lists[rank].reserve(width * routes[rank].size());
        for (const std::size_t row : routes[rank])
            std::copy_n(&values[row * width], width, std::back_inserter(lists[rank]));
    }
    values = std::vector<Value>();  // Unlike clear(), this frees its memory.
    values = ranks.exchange(std::vector<std::span<const Value>>(lists.begin(), lists.end()));
}

// The rows of ids that are in a few ascending runs, in order of id.
std::vector<std::uint32_t> merged_order(const std::vector<std::uint64_t>& ids) {
    std::vector<std::uint32_t> rows = large_vector<std::uint32_t>(ids.size());
    std::iota(rows.begin(), rows.end(), 0U);
    std::vector<std::uint32_t*> ends{rows.data()};
    for (auto run = ids.begin(); run != ids.end();) {
        run = std::is_sorted_until(run, ids.end());
        ends.push_back(rows.data() + (run - ids.begin()));
    }
    const std::size_t runs = ends.size() - 1;
    for (std::size_t width = 1; width < runs; width *= 2) {
        for (std::size_t k = 0; k + width < runs; k += 2 * width)
            std::inplace_merge(ends[k], ends[k + width], ends[std::min(k + 2 * width, runs)],
                               [&](std::uint32_t a, std::uint32_t b) { return ids[a] < ids[b]; });
    }
    return rows;
}

// The first id of each rank's share, but for rank 0's. It is found from a few of each rank's ids,
// which are in order.
std::vector<std::uint64_t> first_ids(const Ranks& ranks, std::span<const std::uint64_t> ids) {
    struct Sample {
        std::uint64_t id;
        double rows;  // that it stands for
    };
    const std::size_t count = std::min<std::size_t>(ids.size(), 256);
    std::vector<Sample> samples;
    samples.reserve(count);
    for (std::size_t k = 0; k < count; ++k)
        samples.push_back({ids[k * ids.size() / count], double(ids.size()) / double(count)});
    samples = ranks.join(samples);
    std::ranges::sort(samples, {}, &Sample::id);
    const double share = double(ranks.sum(ids.size())) / ranks.count();
    std::vector<std::uint64_t> firsts;
    for (double before = 0; const Sample& sample : samples) {
        if (before >= share * double(firsts.size() + 1) && int(firsts.size()) + 1 < ranks.count())
            firsts.push_back(sample.id);
        before += sample.rows;
    }
    return firsts;
}

}  // namespace

void number_fluid(Model& model, const std::vector<std::size_t>& group_ends) {
    std::vector<std::uint64_t>& ids = model.particles.id;
    std::uint64_t total = 0;
    for (std::size_t first = 0; const std::size_t end : group_ends) {
        std::iota(ids.begin() + std::ptrdiff_t(first), ids.begin() + std::ptrdiff_t(end),
                  total + model.ranks->sum_before(end - first));
        total += model.ranks->sum(end - first);
        first = end;
    }
    model.fluid_elsewhere = total - ids.size();
}

void number_fluid(Model& model) {
    const std::vector<std::uint32_t>& objects = model.particles.object;
    std::vector<std::size_t> ends(model.scene.fluids.size());
    for (std::size_t k = 0; k < ends.size(); ++k)
        ends[k] = std::size_t(std::ranges::upper_bound(objects, k) - objects.begin());
    number_fluid(model, ends);
}

void count_walls(Model& model) {
    const auto still = std::uint64_t(std::ranges::count_if(
        model.walls, [&](const WallParticle& one) { return !model.solids[one.wall].moves; }));
    model.walls_elsewhere = model.ranks->sum(still) - still;
}

void send_rows(const Ranks& ranks, const Routes& routes, Particles& state) {
    state.for_each_column([&](auto& column) { send_column(ranks, routes, column); });
}

void send_rows(const Ranks& ranks, const Routes& routes, SavedState& state) {
    for (auto& entry : state.arrays) {
        if (!has_a_row_for_each_particle(entry.first)) continue;
        std::visit([&](auto& values) { send_column(ranks, routes, values, entry.second.columns); },
                   entry.second.values);
    }
}

void broadcast_arrays(const Ranks& ranks, SavedState& state) {
    std::string names;
    std::vector<std::array<std::size_t, 2>> kinds;
    for (const auto& [name, array] : state.arrays) {
        names += name + '\0';
        kinds.push_back({array.columns, array.values.index()});
    }
    names = ranks.broadcast(names);
    using Values = decltype(SavedState::Array::values);
    const std::array<Values, 4> empty{
        Values(std::in_place_index<0>), Values(std::in_place_index<1>),
        Values(std::in_place_index<2>), Values(std::in_place_index<3>)};
    for (const char* name = names.c_str(); const auto& [columns, type] : ranks.broadcast(kinds)) {
        auto& array = state.arrays.try_emplace(name, SavedState::Array{columns, empty.at(type)})
                          .first->second;
        std::visit([&](auto& values) { values = ranks.broadcast(values); }, array.values);
        name += std::strlen(name) + 1;
    }
}

void put_in_order_of_id(const Model& model, Particles& state, bool to_leader) {
    const Ranks& ranks = *model.ranks;
    const std::size_t fluid = model.fluid_count(state);
    const std::vector<std::uint64_t> firsts =
        to_leader ? std::vector<std::uint64_t>()
                  : first_ids(ranks, std::span(state.id).first(fluid));
    std::vector<std::size_t> cuts(ranks.count() + 1, fluid);
    cuts[0] = 0;
    for (std::size_t k = 0; k < firsts.size(); ++k)
        cuts[k + 1] =
            std::size_t(std::lower_bound(state.id.begin(), state.id.begin() + std::ptrdiff_t(fluid),
                                         firsts[k]) -
                        state.id.begin());
    const auto exchanged = [&]<class Value>(const std::vector<Value>& column) {
        std::vector<std::span<const Value>> parts(ranks.count());
        for (std::size_t k = 0; k < parts.size() && !column.empty(); ++k)
            parts[k] = std::span(column).subspan(cuts[k], cuts[k + 1] - cuts[k]);
        return ranks.exchange(parts);
    };
    const std::vector<std::uint32_t> order = merged_order(exchanged(state.id));
    state.for_each_column([&](auto& column) {
        const auto came = exchanged(column);
        const std::size_t solids = ranks.leads() && !column.empty() ? column.size() - fluid : 0;
        const std::vector kept(column.end() - std::ptrdiff_t(solids), column.end());
        column.clear();
        reserve_in_parallel(column, came.size() + solids);
        column.resize(came.size());
        for_each_in_parallel(came.size(), [&](std::size_t row) { column[row] = came[order[row]]; });
        column.insert(column.end(), kept.begin(), kept.end());
    });
}

}  // namespace springtide
