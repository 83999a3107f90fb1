// Turns what a solver can sample into the values of a scene's probes.
#pragma once

#include "engine/step/probes/probe_scenery.hpp"
#include "engine/step/probes/wall_junctions.hpp"

namespace springtide {

// 3 for a vector, 1 otherwise.
int components_of(ProbeKind kind);

class Probes {
  public:
    Probes(const Model& model, Solver& solver);

    // The probes' components, one after another in the scene's order.
    std::vector<double> read();

  private:
    // A place in a body, as a weighted sum of the points around it.
    struct Share {
        std::uint64_t id;
        double weight;
    };

    // Where a probe reads.
    struct Sensor {
        Vector at;              // m, at the start
        std::size_t first = 0;  // of its sample points
        std::size_t count = 0;
        std::optional<std::size_t> carrier;  // the owner that it moves rigidly with
        std::vector<Share> shares;           // of the object that it moves with
        std::optional<FluidBox> box;
        std::vector<bool> in_solid;  // for each point of a height probe
    };

    [[nodiscard]] std::vector<Share> shares_of(std::size_t object, const Vector& at) const;
    void attach(Sensor& sensor) const;
    void attach(Sensor& sensor, std::size_t owner) const;
    [[nodiscard]] SamplePoint point_of(const Sensor& sensor) const;
    void place_points();
    [[nodiscard]] Vector position_of(const std::vector<Share>& shares) const;
    [[nodiscard]] double front_of(const ProbeDefinition& probe);
    [[nodiscard]] Load load_on(const ProbeDefinition& probe, const Sensor& sensor,
                               const std::vector<FieldSample>& samples);

    const Model& model_;
    Solver& solver_;
    double rung_;  // m between the points of a height probe
    ProbeScenery scenery_{model_};
    std::vector<Sensor> sensors_;          // of each probe
    std::vector<WallJunction> junctions_;  // Their points follow the sensors'.
    std::size_t sensor_points_ = 0;
    bool points_move_ = false;
};

}  // namespace springtide
