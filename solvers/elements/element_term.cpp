#include "solvers/elements/element_term.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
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

// The corners of each group of elements, in order of point. A huddle's slot is its point, for now.
template <class Real>
struct Grouping {
    using K = kernels::Source<Real>;

    explicit Grouping(const std::vector<Element>& elements) {
        seats.reserve(elements.size());
        for (std::size_t first = 0; first < elements.size(); first += ELEMENT_GROUP) {
            add(std::span(elements).subspan(
                first, std::min<std::size_t>(ELEMENT_GROUP, elements.size() - first)));
            starts.push_back(std::uint32_t(huddles.size()));
        }
    }

    // The fourth corner of a triangle is its first again, and brings no force.
    void add(std::span<const Element> group) {
        std::vector<std::uint64_t> order(4 * group.size());
        for (std::size_t k = 0; k < order.size(); ++k)
            order[k] = std::uint64_t(group[k / 4].corners[k % 4]) << 32U | k;
        std::sort(order.begin(), order.end());
        std::array<std::uint32_t, 4 * ELEMENT_GROUP> seat_of{};
        for (std::uint32_t seat = 0; seat < order.size(); ++seat) {
            const auto point = std::uint32_t(order[seat] >> 32U);
            seat_of[std::uint32_t(order[seat])] = seat;
            if (seat == 0 || huddles.back().slot != point)
                huddles.push_back({point, seat | seat << 16U});
            huddles.back().seats += 1U << 16U;
        }
        for (std::size_t k = 0; k < order.size(); k += 4)
            seats.push_back(
                {seat_of[k] | seat_of[k + 1] << 16U, seat_of[k + 2] | seat_of[k + 3] << 16U});
    }

    std::vector<typename K::Seats> seats;
    std::vector<std::uint32_t> starts{0};
    std::vector<typename K::Huddle> huddles;
};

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
    Grouping<Real> grouping(structure_.elements);
    std::vector<std::uint32_t> degrees(structure_.size());
    for (const auto& huddle : grouping.huddles) ++degrees[huddle.slot];
    LinkRows<Real> plan(degrees, std::numeric_limits<std::uint32_t>::max(), RowOrder::close);
    for (auto& huddle : grouping.huddles) huddle.slot = plan.take_place(huddle.slot);
    Device& device = kernels_.device;
    slots_ =
        Slots{{device, plan.places()},  {device, plan.slice_starts}, {device, plan.rows},
              {device, grouping.seats}, {device, grouping.starts},   {device, grouping.huddles}};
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
                          solids_.positions, solids_.motions, slots_->loads,
                          std::uint32_t(corners_.size()), slots_->seats, slots_->huddle_starts,
                          slots_->huddles);
    kernels_.gather_corners(slots_->rows.size(), slots_->slice_starts, slots_->rows, slots_->loads,
                            forces.sums);
}

template class ElementTerm<float>;
template class ElementTerm<double>;

}  // namespace springtide
