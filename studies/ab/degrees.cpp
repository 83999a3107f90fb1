// How many links or neighbours each particle has.
#include <algorithm>
#include <bit>

#include "engine/model/solids/elements.hpp"
#include "engine/step/particle_store.hpp"
#include "studies/ab/study.hpp"

namespace springtide {
namespace {

std::vector<std::uint32_t> fluid_neighbours(const Model& model, ComputeDevice& device) {
    using K = kernels::Source<float>;
    const std::size_t count = model.fluid_count(model.particles);
    if (count == 0) return {};
    std::vector<K::Tag> tags(count);
    for (std::uint32_t i = 0; i < count; ++i) tags[i].id = i;
    ParticleStore<float> store(device, grid_for(model), count, 0);
    store.load(std::span(model.particles.position).first(count), std::vector<K::Vec4>(count), tags);
    Buffer<std::uint32_t> counts(device, count);
    Buffer<std::uint32_t> no_lists(device, 0);
    counts.clear();
    store.kernels.list_neighbours(count, store.grid(), store.starts, store.keys, store.sorted.cells,
                                  store.sorted.positions, store.sorted.tags, 0, counts, no_lists);
    return counts.download();
}

}  // namespace

std::vector<DegreeBin> degree_histogram(const Model& model, ComputeDevice& device) {
    const Structure& structure = *model.structure;
    std::vector<std::uint32_t> degrees = structure.springs.degrees(structure.size());
    const std::vector<std::uint32_t> corners = element_degrees(structure);
    for (std::size_t i = 0; i < corners.size(); ++i) degrees[i] += corners[i];
    for (const std::uint32_t count : fluid_neighbours(model, device)) degrees.push_back(count);

    // Even bins, or bins that double where there are hubs.
    const std::uint32_t highest = *std::max_element(degrees.begin(), degrees.end());
    const std::uint32_t width = highest / 32 + 1;
    const bool doubling = highest > 400;
    const auto bin_of = [&](std::uint32_t degree) {
        return doubling ? std::uint32_t(std::bit_width(degree)) : degree / width;
    };
    std::vector<DegreeBin> bins(bin_of(highest) + 1);
    for (std::uint32_t k = 0; k < bins.size(); ++k) {
        bins[k] = {doubling ? (1U << k) / 2 : k * width,
                   std::min(highest, (doubling ? 1U << k : (k + 1) * width) - 1), 0};
    }
    for (const std::uint32_t degree : degrees) ++bins[bin_of(degree)].particles;
    bins.erase(bins.begin(), std::find_if(bins.begin(), bins.end(),
                                          [](const DegreeBin& bin) { return bin.particles > 0; }));
    return bins;
}

}  // namespace springtide
