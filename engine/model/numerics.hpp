// The numbers of the method that a scene leaves to their defaults, and the limits on its steps.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/vector.hpp"

namespace springtide {

// A limit that is never reached, and that single precision holds.
constexpr double never = 1e30;

// Lengths of contact between solids, in spacings. kernels/contact/laws.h says what each is.
constexpr double contact_reach = 1.5;
constexpr double contact_depth = 0.5;
constexpr double contact_sheet_gap = 1.0 / 3;
constexpr double contact_kinship = 1.6;
constexpr double contact_easing = 2e-4;
constexpr double contact_damping_ratio = 0.2;
// Edges and faces meet a shape as if its own edges had this radius, and overlap it by no more.
constexpr double contact_rounding = 0.25;
// Things that are further apart cannot meet in one step.
constexpr double contact_lookahead = 0.5;
constexpr double default_restitution = 0.5;
// A face whose cell is thinner than this share of its rest thickness cannot touch its own body.
constexpr double contact_crushed = 0.2;
// The most soft bodies, or sides of cloth, that push one point at once.
constexpr std::uint32_t contact_touches = 4;

// How near fluid comes to a sheet of cloth, in spacings.
constexpr double sheet_standoff = 0.4;

// The share of the stable step that solids take. The rest is left for contact.
constexpr double solid_step_safety = 0.85;
// A network's step turns its fastest vibration through this, times the root of its points.
constexpr double network_step_radians = 0.02;

struct SolidNumerics {
    double stable_step = never;    // s, at rest
    double step = never;           // s; shorter still where accuracy needs it
    std::string step_cause;        // what sets `step`, such as: the stiffness of "beam"
    double travel = never;         // m that a point may move in a step
    double contact_frequency = 0;  // rad/s of a point on a contact spring
    double contact_energy = 0;     // J that any one contact must be able to stop
    double largest_force = 0;      // N in one term of a sum, short of divergence
    bool far_springs = false;      // whether a spring may grow to 40 search radii
    std::optional<std::size_t>
        too_stiff;                   // an object whose strain single precision would round away
    std::optional<Bounds> grid_box;  // what the grid covers, if not the domain
};

// How solids take substeps within the fluid's step. docs/coupling-methods.md has the rules.
struct SubstepNumerics {
    std::uint32_t least = 2, most = 1;  // in one step, if there are any
    double longest_step = never;        // s; of the fluid, while there are
    double share = 1;                   // a substep's limit over that of a step which they share
    double cost = 0;                    // the work of one, over that of the fluid's step
    double least_gain = 1;              // in speed, for which they are worth taking
    double ringing_gain = 0;    // the share of the quick part of elastic forces that is added
    double ringing_memory = 0;  // s; what changes in less time is quick
};

// A rigid body that is too light for the fluid's step, and borrows mass from the fluid around it.
struct BorrowingBody {
    std::uint32_t rigid = 0;  // among the structure's rigid bodies
    double across = 0;        // the share of that fluid which it borrows along its surface's normal
    double all_ways = 0;      // and in every direction
    double repaid = 1;        // the share of that which slow changes do not feel
    // 1 / (the square root of its mass × the change in its acceleration that counts as shaking)
    double shaking = 0;
};

struct Borrowing {
    std::vector<BorrowingBody> bodies;  // The same ones at any sound speed.
    double first_step = never;          // s; the forces at the start come with no borrowed mass
    double memory = 0;                  // s; what changes in less time is quick
    double touch_memory = never;        // s, over which a body counts as touching after it has
};

// How particles are shifted to even out their spacing. docs/methods.md says which scenes get which.
enum class Shifting : std::uint8_t {
    off,
    plain,      // It moves the particles alone, and momentum is conserved exactly.
    deep,       // Only in brisk flow under a head. Each takes the velocity of its new place.
    corrected,  // That everywhere, and a uniform pressure no longer pushes particles apart.
};

// A model has those of the start. A run may raise the sound speed: see
// engine/model/defaults/sound_speed.hpp.
struct Numerics {
    double search_radius = 0;         // of the grid, m
    double smoothing_length = 0;      // m
    double sound_speed = 0;           // m/s, in the densest fluid
    double bulk_modulus = 0;          // Pa, in every fluid
    double sound_path = 0;            // m that sound travels to cross the fluid
    double artificial_viscosity = 0;  // Monaghan's alpha, in the fluid that needs the most
    double density_diffusion = 0;     // delta
    // Gravity times the depth of the starting fluid, if it were spread over the walls' bounds,
    // m²/s².
    double settled_head = 0;
    bool enclosed = false;  // Fluid fills a closed container, and has no free surface.
    Shifting shifting = Shifting::off;
    bool corrects_gradient = false;  // of the kernel, so that waves travel
    double least_compression = -0.1;
    bool holds_tension = true;  // If not, expanded fluid that air has reached has no pressure.
    // Gravity less its parts along periodic axes, which no pressure can balance.
    Vector balanced_gravity = Vector::Zero();
    int wall_layers = 0;
    double wall_spacing = 0;  // m between wall particles

    // The fluid's adaptive step is the least of courant_length / (fastest_sound + top speed),
    // sqrt(fall_length / top acceleration), viscous_step and forced_step.
    double courant_length = never;
    double fastest_sound = 1;
    double fall_length = 0;
    double viscous_step = never;
    // The stages in which viscosity acts in each step, the step that they are made for, s, and
    // their damping, which viscous_stages.hpp explains.
    int viscous_stages = 1;
    double staged_step = 0;
    double stage_damping = 0;
    double forced_step = never;  // s; what the scene's forces on the fluid need
    double speed_limit = 0;      // m/s; a faster particle has diverged
    double slow_speed = 0;       // m/s; a change that no formula need resolve
    SolidNumerics solid;
    SubstepNumerics substeps;
    Borrowing borrowing;

    [[nodiscard]] bool shifts() const { return shifting != Shifting::off; }
    // Whether the laws take it that there is no free surface anywhere.
    [[nodiscard]] bool sealed() const { return enclosed && shifting == Shifting::corrected; }
    [[nodiscard]] double settled_compression() const {
        return settled_head / (sound_speed * sound_speed);
    }
    [[nodiscard]] double support() const { return 2 * smoothing_length; }
    // These two are for a step that the fluid and the solids share, as they do a fixed one. The
    // second is short enough to be accurate too.
    [[nodiscard]] double stable_step_at_rest() const;
    [[nodiscard]] double step_at_rest() const;
    [[nodiscard]] double fluid_step_at_rest() const;
    // How many substeps the solids should take, given each part's longest step and the time to
    // cover. With 1 they share the fluid's step.
    [[nodiscard]] std::uint32_t substeps_for(double fluid_step, double solid_step,
                                             double time) const;
    [[nodiscard]] std::uint32_t substeps_at_rest() const {
        return substeps_for(fluid_step_at_rest(), solid.step, never);
    }
    // The longest step with so many, s.
    [[nodiscard]] double step_with(std::uint32_t count) const;
    // Tait's equation and its inverse. Compression is density / rest density - 1.
    [[nodiscard]] double pressure_at(double compression, double air = 1) const;
    [[nodiscard]] double compression_at(double pressure) const;
};

}  // namespace springtide
