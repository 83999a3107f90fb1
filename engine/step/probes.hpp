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

    // A place in a body, as a weighted sum of the points around it.
    struct Share {
        std::uint32_t id;
        double weight;
    };

    [[nodiscard]] std::vector<Share> shares_of(const ProbeDefinition& probe) const;
    [[nodiscard]] Vector position_of(const ProbeDefinition& probe,
                                     const std::vector<Share>& shares);
    [[nodiscard]] double front_of(const ProbeDefinition& probe);
    [[nodiscard]] double height_of(Stretch column, const std::vector<FieldSample>& samples) const;

    const Model& model_;
    Solver& solver_;
    double rung_;                             // m between the points of a height probe
    std::vector<Stretch> points_;             // of each probe
    std::vector<std::vector<Share>> shares_;  // of each probe
    std::vector<bool> in_wall_;               // of each point
};

}  // namespace springtide
