// What every solver offers, whether it runs on a device or is the reference.
#pragma once

#include <functional>
#include <limits>

#include "engine/model/model.hpp"

namespace springtide {

struct Fault {
    enum class Kind { not_finite, speed, deformed, overflow, unheld };
    Kind kind;
    std::uint64_t particle;  // its id, which a device knows only up to a multiple of this:
    static constexpr std::uint64_t ids_told_apart = 1U << 30U;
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
        return model.particle_count() + let_in - let_out - particles;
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

// Some forces on a wall or a body, summed.
struct Load {
    Vector force = Vector::Zero();   // N
    Vector moment = Vector::Zero();  // N m

    // `arm` leads from the point that the moment is about to where the force acts.
    void add(const Vector& arm, const Vector& push) {
        force += push;
        moment += arm.cross(push);
    }
    Load& operator+=(const Load& other) {
        force += other.force;
        moment += other.moment;
        return *this;
    }
    [[nodiscard]] Load reversed() const { return {-force, -moment}; }
};

// Where something pushes on a body or a network.
struct ContactForce {
    Vector position;  // m
    Vector force;     // N, on the object
    std::size_t object;
};

// The rigid motion that is nearest to a body's. It is NaN once all of the body is lost.
struct BodyMotion {
    Vector centre;         // of mass, m
    Eigen::Matrix3d turn;  // from how the scene puts it
    Vector spin;           // rad/s
};

// A box in which fluid is measured. Each particle counts as a cube one spacing wide. Along a
// periodic axis, its image that is nearest to the centre counts.
struct FluidBox {
    Vector centre;  // m
    Vector half;    // m; `never` along an axis that it covers wholly
    // With an axis, the flow along it is measured and not the volume. The particles are then
    // weighted by (1 - s²)³, where s is their distance from the centre along it over `half`.
    std::optional<int> axis;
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
    std::function<Particles()> capture(FieldChoice fields = {}) { return capture_with(fields); }

    // The rates from the last step, or those of the initial state, indexed by id.
    virtual std::vector<Rates> rates() = 0;

    // sample() reads the fluid at the points given to watch().
    virtual void watch(const std::vector<SamplePoint>& points) = 0;
    virtual std::vector<FieldSample> sample() = 0;

    // The coordinate of the fluid's particle that is furthest this way; NaN if all are lost.
    virtual double front(std::size_t fluid, Direction direction) = 0;

    // The centre of mass of an object, and where a particle or a point is; NaN if lost.
    virtual Vector centre_of(std::size_t object) = 0;
    virtual Vector position_of(std::uint64_t id) = 0;
    // Where all the points of a body or a network are, in order of id.
    virtual std::vector<Vector> points_of(std::size_t object) = 0;

    // An owner is an index among the walls and then the bodies. A wall's load is that of the fluid
    // and the solids, and a body's that of the fluid alone.
    virtual Load load_on(std::size_t owner, const Vector& about) = 0;
    Vector force_on(std::size_t owner) { return load_on(owner, Vector::Zero()).force; }

    // For Model::wall_motion(), since a paddle that absorbs waves leaves its prescribed path.
    [[nodiscard]] virtual Motions wall_motions() const { return {}; }

    virtual BodyMotion motion_of(std::size_t body) = 0;
    // In degrees, of an owner that has an orientation probe: see Orientations.
    [[nodiscard]] virtual Vector orientation_of(std::size_t owner) const = 0;
    // Of a rigid body's mooring, N.
    virtual double tension_in(std::size_t body, std::size_t mooring) = 0;
    // The volume of the fluid in it, m³, or its flow at rest density, m³/s.
    virtual double fluid_in(const FluidBox& box) = 0;

    // Runs until `time`, a fault, or `steps` steps in all.
    void run_to(double time, std::uint64_t steps = any_number) {
        while (status().time < time && status().steps < steps && !status().fault) {
            advance(time, steps - status().steps);
        }
    }

  private:
    virtual std::function<Particles()> capture_with(FieldChoice fields) = 0;
};

}  // namespace springtide
