// Turns what a solver can sample into the values of a scene's probes.
#pragma once

#include "engine/model/solver.hpp"

namespace springtide {

// 3 for a vector, 1 otherwise.
int components_of(ProbeKind kind);

class Probes {
  public:
    Probes(const Model& model, Solver& solver);

    // The probes' components, one after another in the scene's order.
    std::vector<double> read();

  private:
    struct Stretch {
        std::size_t first;
        std::size_t count;
    };

    [[nodiscard]] double height_of(Stretch column, const std::vector<FieldSample>& samples) const;

    const Model& model_;
    Solver& solver_;
    double rung_;                  // m between the points of a height probe
    std::vector<Stretch> points_;  // of each probe
    std::vector<bool> in_wall_;    // of each point
};

}  // namespace springtide
