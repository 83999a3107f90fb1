#include "solvers/formulas/formula_terms.hpp"

#include "solvers/formulas/force_term.hpp"
#include "solvers/formulas/law_term.hpp"

namespace springtide {

bool has_linear_springs(const Springs& springs) {
    return std::ranges::any_of(springs.list, [&](const Spring& spring) {
        return !springs.materials[spring.material].law.given;
    });
}

template <class Real>
FormulaTerms<Real>::FormulaTerms(const Model& model, const Model& elastic,
                                 ParticleStore<Real>& store) {
    for (std::size_t solid = 0; solid < model.structure->objects.size(); ++solid) {
        if (tension_of(model.scene, solid) == nullptr ||
            springs_of(*elastic.structure, solid).empty())
            continue;
        auto law = std::make_unique<LawTerm<Real>>(elastic, store, solid);
        laws_.push_back(law.get());
        terms_.push_back(std::move(law));
    }
    for (const bool of_fluids : {true, false}) {
        const Formula total = total_acceleration(model.scene, of_fluids);
        if (!total.expression.results.empty())
            terms_.push_back(std::make_unique<ForceTerm<Real>>(model, store, total, of_fluids));
    }
}

template <class Real>
std::vector<std::uint32_t> FormulaTerms<Real>::with_broken(
    std::vector<std::uint32_t> linear) const {
    for (const LawTerm<Real>* law : laws_) linear = law->with_broken(std::move(linear));
    return linear;
}

template class FormulaTerms<float>;
template class FormulaTerms<double>;

}  // namespace springtide
