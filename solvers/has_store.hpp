#pragma once

namespace springtide {

template <class Real>
class ParticleStore;

// A solver whose particles can be used where they are, between its batches of steps.
template <class Real>
class HasStore {
  public:
    virtual ~HasStore() = default;
    virtual ParticleStore<Real>& store() = 0;
};

}  // namespace springtide
