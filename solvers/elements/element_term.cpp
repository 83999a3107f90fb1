#include "solvers/elements/element_term.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <string_view>
#include <unordered_map>

#include "engine/model/elements.hpp"
#include "engine/step/link_rows.hpp"

namespace springtide {
namespace {

static_assert(int(ElementLaw::volume) == LAW_VOLUME && int(ElementLaw::membrane) == LAW_MEMBRANE &&
              int(ElementLaw::hinge) == LAW_HINGE);

// Elements of one body and law are of a kind if their edges agree to a trillionth of the spacing. A
// lattice has a dozen kinds, which stay in the cache and spare most of the memory traffic.
using KindKey = std::array<std::int64_t, 10>;

struct HashOfKey {
    std::size_t operator()(const KindKey& key) const {
        return std::hash<std::string_view>()(
            {reinterpret_cast<const char*>(key.data()), sizeof key});
    }
};

KindKey key_of(const Model& model, const Element& element) {
    const Eigen::Matrix3d edges = edges_of(element.corners, model.structure->rest, 3) *
                                  (0x1p40 / model.scene.simulation.spacing);
    KindKey key{4 * std::int64_t(element.body) + int(element.law)};
    for (int k = 0; k < 9; ++k) key[k + 1] = std::llround(edges(k));
    return key;
}

template <class Real>
typename kernels::Source<Real>::ElementKind kind_of(const Model& model, const Element& element) {
    const ElementRest rest = rest_of(model.scene, *model.structure, element);
    return {
        .gradients = {to_vec3<Real>(rest.gradients.col(0)), to_vec3<Real>(rest.gradients.col(1)),
                      to_vec3<Real>(rest.gradients.col(2))},
        .shear = Real(rest.shear),
        .lame = Real(rest.lame),
        .retardation = Real(rest.retardation),
        .rest_sine = Real(std::sin(rest.angle)),
        .rest_cosine = Real(std::cos(rest.angle)),
        .padding = 0,
        .law = int(element.law)};
}

}  // namespace

template <class Real>
ElementTerm<Real>::ElementTerm(const Model& model, ParticleStore<Real>& store)
    : structure_(*model.structure),
      kernels_(store.kernels),
      solids_(store.solids),
      constants_{Real(1 / store.layout.ticks_per_metre()), 0, int(model.dimensions() == 2)},
      corners_(kernels_.device, structure_.elements.size()),
      kind_indices_(kernels_.device, structure_.elements.size()),
      kinds_(kernels_.device, 0) {
    std::vector<typename K::Corners> corners;
    std::vector<std::uint32_t> indices;
    std::vector<typename K::ElementKind> kinds;
    std::unordered_map<KindKey, std::uint32_t, HashOfKey> known;
    for (const Element& element : structure_.elements) {
        const auto [entry, added] =
            known.try_emplace(key_of(model, element), std::uint32_t(kinds.size()));
        if (added) kinds.push_back(kind_of<Real>(model, element));
        indices.push_back(entry->second);
        corners.push_back(std::bit_cast<typename K::Corners>(element.corners));
        constants_.damped |= int(kinds.back().retardation > 0);
    }
    corners_.upload(corners);
    kind_indices_.upload(indices);
    kinds_ = {kernels_.device, kinds};
}

template <class Real>
void ElementTerm<Real>::use(Accumulate accumulate) {
    if (accumulate != Accumulate::gather) slots_.reset();
    if (accumulate != Accumulate::gather || slots_) return;
    LinkRows<Real> plan(element_degrees(structure_), std::numeric_limits<std::uint32_t>::max());
    std::vector<typename K::Corners> places;
    places.reserve(corners_.size());
    for (const Element& element : structure_.elements) {
        Corners taken{};
        for (std::uint32_t k = 0; k < corner_count(element); ++k)
            taken[k] = plan.take_place(element.corners[k]);
        places.push_back(std::bit_cast<typename K::Corners>(taken));
    }
    Device& device = kernels_.device;
    slots_ = Slots{{device, plan.places()},
                   {device, plan.slice_starts},
                   {device, plan.rows},
                   {device, places}};
}

template <class Real>
void ElementTerm<Real>::add_forces(Buffer<typename K::Clock>& clock) {
    Accumulator<Real>& forces = solids_.forces;
    if (!slots_) {
        kernels_.scatter_elements(corners_.size(), constants_, clock, corners_, kind_indices_,
                                  kinds_, solids_.positions, solids_.motions, forces.sums,
                                  forces.sink, forces.totals);
        return;
    }
    kernels_.load_corners(corners_.size(), constants_, clock, corners_, kind_indices_, kinds_,
                          solids_.positions, solids_.motions, slots_->loads, slots_->places);
    kernels_.gather_corners(slots_->rows.size(), slots_->slice_starts, slots_->rows, slots_->loads,
                            forces.sums);
}

template class ElementTerm<float>;
template class ElementTerm<double>;

}  // namespace springtide
