// The mass that light rigid bodies borrow from the fluid, as a term that follows the fluid's.
// kernels/coupling/borrowed_mass.h says why.
#pragma once

#include "solvers/rigid/rigid_term.hpp"
#include "solvers/sph/boundary.hpp"

namespace springtide {

template <class Real>
class BorrowedMass final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;

    BorrowedMass(const Model& model, const Kernels<Real>& kernels, const RigidTerm<Real>& rigid,
                 Boundary<Real>& boundary);

    void use(Accumulate /*accumulate*/) override { states_.clear(); }
    void set_numerics(const Numerics& numerics) override;
    void begin_substeps() override {
        kernels_.mark_borrowers(borrowers_.size(), borrowers_, rigid_.shapes(), rigid_.states(),
                                states_);
    }
    void add_forces(Buffer<typename K::Clock>& clock) override;
    void save(SavedState& state) const override;
    void restore(const SavedState& state) override;

  private:
    const Kernels<Real>& kernels_;
    const RigidTerm<Real>& rigid_;
    Boundary<Real>& boundary_;
    Real memory_ = 0;
    Buffer<typename K::Borrower> borrowers_;
    Buffer<typename K::BorrowerState> states_{kernels_.device, borrowers_.size()};
    Buffer<typename K::BorrowingSample> samples_{kernels_.device, 0};
    Buffer<std::uint32_t> chunks_{kernels_.device, 0};
    Buffer<typename K::Burden> burdens_{kernels_.device, 0};
};

}  // namespace springtide
