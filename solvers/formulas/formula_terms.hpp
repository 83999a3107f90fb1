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
    // The laws act on the springs of `elastic`, which is the model or a rank's part of it.
    FormulaTerms(const Model& model, const Model& elastic, ParticleStore<Real>& store);

    // The laws go with the other springs, and the forces after every other term of the scene.
    void add_laws_to(std::vector<Term<Real>*>& terms) const {
        for (std::size_t k = 0; k < laws_.size(); ++k) terms.push_back(terms_[k].get());
    }
    void add_forces_to(std::vector<Term<Real>*>& terms) const {
        for (std::size_t k = laws_.size(); k < terms_.size(); ++k) terms.push_back(terms_[k].get());
    }

    // The broken linear springs, with those under a law, in order. It waits for the device.
    [[nodiscard]] std::vector<std::uint32_t> with_broken(std::vector<std::uint32_t> linear) const;

  private:
    std::vector<std::unique_ptr<Term<Real>>> terms_;  // the laws first
    std::vector<const LawTerm<Real>*> laws_;
};

}  // namespace springtide
