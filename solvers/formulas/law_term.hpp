// The springs of one body or network whose tension is a formula.
#pragma once

#include <algorithm>

#include "engine/expression/graph.hpp"
#include "engine/model/formulas/pace.hpp"
#include "engine/model/formulas/samples.hpp"
#include "engine/step/link_rows.hpp"
#include "engine/step/term.hpp"
#include "solvers/formulas/device_formula.hpp"

namespace springtide {

// The tension, and then the stiffening.
inline Lowered lowered_law(const Model& model, std::size_t solid) {
    const Formula& tension = *tension_of(model.scene, solid);
    return lower(expression::join(std::array{tension.expression, stiffening_of_law(model, solid)}),
                 tension.inputs);
}

template <class Real>
class LawTerm final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;
    using E = kernels::ExpressionSource<Real>;
    using Clock = Buffer<typename K::Clock>;

    LawTerm(const Model& model, ParticleStore<Real>& store, std::size_t solid)
        : structure_(*model.structure),
          store_(store),
          object_(structure_.objects[solid]),
          springs_(springs_of(structure_, solid)),
          first_spring_(std::uint32_t(springs_.data() - structure_.springs.list.data())),
          formula_(model, store, lowered_law(model, solid)) {
        using real = Real;
        using fixed_point = typename K::fixed_point;
        // Nothing bounds the length of a network's spring under a law, and a lattice's must stay
        // short.
        formula_.frame.far = int(solid >= model.scene.bodies.size());
        formula_.frame.longest = LONGEST_NEAR_SPRING * formula_.frame.metres_per_unit;
        formula_.frame.first_id = structure_.short_id(0);
    }

    void use(Accumulate accumulate) override {
        const bool scatter = accumulate != Accumulate::gather;
        if (rows_.size() == 0 || scatter != scatter_ || !broken().empty()) lay_out(scatter, {});
    }

    bool prepare(double time, double /*span*/, const Clock& /*clock*/) override {
        formula_.begin_batch(time);
        return false;
    }

    [[nodiscard]] bool idle() const override { return true; }
    void begin_forces(Clock& clock) override {
        SolidPoints<Real>& solids = store_.solids;
        Accumulator<Real>& forces = solids.forces;
        formula_(rows_.size(), clock, solids.homes, solids.positions, solids.motions, forces.sums,
                 slice_starts_, rows_, links_, kinds_, materials_, partials_, int(scatter_),
                 forces.sink, forces.totals);
        for (const auto& round : folds_)
            store_.kernels.fold_partials(round.size(), round, partials_, forces.sums);
    }

    // The scene has one list of broken springs, to which each term adds its own.
    void save(SavedState& state) const override {
        std::vector<std::uint32_t> all;
        if (state.has(saved_name)) all = state.get<std::uint32_t>(saved_name);
        state.put(saved_name, with_broken(std::move(all)));
    }

    void restore(const SavedState& state) override {
        const auto all = broken_in(state, structure_.springs);
        if (all != broken()) lay_out(scatter_, all);
    }

    // A list of springs in order, with those of this term that have broken. It waits for the
    // device.
    [[nodiscard]] std::vector<std::uint32_t> with_broken(std::vector<std::uint32_t> list) const {
        const std::vector<std::uint32_t> own = broken();
        list.insert(std::ranges::lower_bound(list, first_spring_), own.begin(), own.end());
        return list;
    }

  private:
    static constexpr const char* saved_name = "solids/broken_springs";
    static constexpr std::uint32_t longest_row = 32;

    [[nodiscard]] std::vector<std::uint32_t> broken() const {
        const auto links = links_.download(places_.empty() ? 0 : links_.size());
        std::vector<std::uint32_t> indices;
        for (std::uint32_t k = 0; k < places_.size(); ++k) {
            if (links[places_[k]].rest < 0) indices.push_back(first_spring_ + k);
        }
        return indices;
    }

    // Calls visit(from, to, the spring's index), with points counted from the object's first. A
    // scatter's one link lies with a hub if the spring has one, so that the sink never adds to a
    // hub.
    template <class Visit>
    void for_each_link(const std::vector<std::uint32_t>& degrees, Visit visit) const {
        for (std::uint32_t k = 0; k < springs_.size(); ++k) {
            std::uint32_t a = springs_[k].a;
            std::uint32_t b = springs_[k].b;
            if (degrees[b] > std::max(degrees[a], longest_row)) std::swap(a, b);
            visit(a - object_.first, b - object_.first, k);
            if (!scatter_) visit(b - object_.first, a - object_.first, k);
        }
    }

    // Gives the index of the first.
    std::uint32_t upload_materials() {
        const auto [least, most] = std::ranges::minmax(springs_, {}, &Spring::material);
        std::vector<typename E::LawMaterial> materials;
        bool breakable = false;
        for (std::uint32_t k = least.material; k <= most.material; ++k) {
            const SpringMaterial& material = structure_.springs.materials[k];
            const bool breaks = material.breaking_strain > 0;
            materials.push_back({Real(material.law.stiffness), Real(material.law.damping),
                                 Real(material.law.lightness),
                                 breaks ? Real(1 + material.breaking_strain) : 0});
            breakable = breakable || breaks;
        }
        materials_ = {device_, materials};
        places_.resize(breakable ? springs_.size() : 0);
        formula_.frame.one_material = int(materials.size() == 1);
        return least.material;
    }

    void lay_out(bool scatter, std::span<const std::uint32_t> broken_already) {
        scatter_ = scatter;
        const std::uint32_t first_material = upload_materials();
        const std::vector<std::uint32_t> degrees = structure_.springs.degrees(structure_.size());
        std::vector<std::uint32_t> counts(object_.count);
        for_each_link(degrees,
                      [&](std::uint32_t from, auto /*to*/, auto /*k*/) { ++counts[from]; });
        LinkRows<Real> plan(counts, longest_row);

        std::vector<typename E::LawLink> links(plan.places());
        std::vector<std::uint32_t> kinds(materials_.size() > 1 ? links.size() : 0);
        for_each_link(degrees, [&](std::uint32_t from, std::uint32_t to, std::uint32_t k) {
            const std::uint32_t place = plan.take_place(from);
            const bool gone = std::ranges::binary_search(broken_already, first_spring_ + k);
            links[place] = {gone ? -1 : Real(springs_[k].rest_length), object_.first + to};
            if (!kinds.empty()) kinds[place] = springs_[k].material - first_material;
            if (!places_.empty()) places_[k] = place;
        });
        for (auto& row : plan.rows) row.point += object_.first;
        folds_.clear();
        for (std::size_t k = 0; !scatter && k < plan.folds.size(); ++k) {
            for (auto& fold : plan.folds[k]) fold.target += fold.last != 0 ? object_.first : 0;
            folds_.emplace_back(device_, plan.folds[k]);
        }
        formula_.frame.split_rows = plan.split_rows;
        slice_starts_ = {device_, plan.slice_starts};
        rows_ = {device_, plan.rows};
        links_ = {device_, links};
        kinds_ = {device_, kinds};
        partials_ = {device_, scatter ? 0 : plan.partials};
    }

    const Structure& structure_;
    ParticleStore<Real>& store_;
    ComputeDevice& device_ = store_.kernels.device;
    const SolidObject& object_;
    std::span<const Spring> springs_;
    std::uint32_t first_spring_;
    DeviceFormula<Real, FormulaKernel::pull_links> formula_;
    bool scatter_ = false;
    Buffer<std::uint32_t> slice_starts_{device_, 0};
    Buffer<typename K::LinkRow> rows_{device_, 0};
    Buffer<typename E::LawLink> links_{device_, 0};
    Buffer<std::uint32_t> kinds_{device_, 0};
    Buffer<typename E::LawMaterial> materials_{device_, 0};
    Buffer<typename K::Vec4> partials_{device_, 0};
    std::vector<Buffer<typename K::Fold>> folds_;
    std::vector<std::uint32_t> places_;  // of a link of each spring, if any can break
};

}  // namespace springtide
