// What every solver offers, whether it runs on a device or is the reference.
#pragma once

#include <functional>
#include <limits>

#include "engine/model/model.hpp"

namespace springtide {

struct Fault {
    enum class Kind { not_finite, speed, deformed, overflow, unheld };
    Kind kind;
    std::uint32_t particle;  // its id
};

struct SolverStatus {
    double time = 0;       // s
    double time_step = 0;  // s; of the last step
    std::uint64_t steps = 0;
    std::uint32_t substeps = 1;   // that the solids took in the last step
    std::size_t particles = 0;    // still in the domain
    std::size_t let_in = 0;       // by inlets
    std::size_t let_out = 0;      // by outlets
    std::optional<Fault> fault;   // once set, the solver takes no more steps
    double sound_speed_gain = 1;  // the sound speed now, over the model's

    // The particles that have left the domain.
    [[nodiscard]] std::size_t lost(const Model& model) const {
        return model.particles.size() + let_in - let_out - particles;
    }
};

// A place where a solver reads the fluid.
struct SamplePoint {
    Vector position = Vector::Zero();  // m
    // Beside a thin wall, its normal. Fluid more than `screen_depth` behind the point, against that
    // normal, is on the other side, and counts as wall.
    Vector normal = Vector::Zero();
    double screen_depth = 0;               // m
    Vector acceleration = Vector::Zero();  // m/s², of the wall that carries the point
};

// The fluid around a point.
struct FieldSample {
    Vector velocity = Vector::Zero();  // m/s
    double pressure = 0;               // Pa
    double fluid = 0;                  // the share of the surroundings that fluid fills
    double wall = 0;                   // and that walls fill
};

// How a particle is changing. The force leaves out gravity as it was at the start.
struct Rates {
    Vector force = Vector::Zero();  // N
    double compression = 0;         // 1/s
};

class Solver {
  public:
    static constexpr std::uint64_t any_number = std::numeric_limits<std::uint64_t>::max();

    Solver() = default;
    Solver(const Solver&) = delete;
    Solver& operator=(const Solver&) = delete;
    virtual ~Solver() = default;

    [[nodiscard]] virtual const SolverStatus& status() const = 0;

    // Takes one batch of at most `most_steps` steps. The last one to reach `time` lands on it.
    virtual void advance(double time, std::uint64_t most_steps) = 0;

    // Copies the state out. The function that comes back does the slow unpacking, on any thread,
    // and must not outlive the solver.
    virtual std::function<Particles()> capture() = 0;

    // The rates from the last step, or those of the initial state, indexed by id.
    virtual std::vector<Rates> rates() = 0;

    // sample() reads the fluid at the points given to watch().
    virtual void watch(const std::vector<SamplePoint>& points) = 0;
    virtual std::vector<FieldSample> sample() = 0;

    // The coordinate of the fluid's particle that is furthest this way; NaN if all are lost.
    virtual double front(std::size_t fluid, Direction direction) = 0;

    // The centre of mass of an object, and where a particle or a point is; NaN if lost.
    virtual Vector centre_of(std::size_t object) = 0;
    virtual Vector position_of(std::uint32_t id) = 0;
    // Where all the points of a body or a network are, in order of id.
    virtual std::vector<Vector> points_of(std::size_t object) = 0;

    // The force of the fluid and the solids on a wall, N. Bodies follow the walls, with that of the
    // fluid alone.
    virtual Vector force_on(std::size_t wall) = 0;

    // Runs until `time`, a fault, or `steps` steps in all.
    void run_to(double time, std::uint64_t steps = any_number) {
        while (status().time < time && status().steps < steps && !status().fault) {
            advance(time, steps - status().steps);
        }
    }
};

}  // namespace springtide
