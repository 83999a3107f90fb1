// The terms of a scene's expressions.
#pragma once

#include "engine/step/term.hpp"

namespace springtide {

template <class Real>
class LawTerm;

bool has_linear_springs(const Springs& springs);

template <class Real>
class FormulaTerms {
  public:
    FormulaTerms(const Model& model, ParticleStore<Real>& store);

    // They go after every other term of the scene.
    void add_to(std::vector<Term<Real>*>& terms) const {
        for (const auto& term : terms_) terms.push_back(term.get());
    }

    // The broken linear springs, with those under a law, in order. It waits for the device.
    [[nodiscard]] std::vector<std::uint32_t> with_broken(std::vector<std::uint32_t> linear) const;

  private:
    std::vector<std::unique_ptr<Term<Real>>> terms_;
    std::vector<const LawTerm<Real>*> laws_;
};

}  // namespace springtide
