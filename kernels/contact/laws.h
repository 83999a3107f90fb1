// What the two kinds of contact share: the law, and places in the grid. All lengths are in metres.

typedef struct {
    Vec3 widths;     // of a cell
    Vec3 key_steps;  // whole steps of a key in a cell: at most 96 in the reach, and 0 along a
                     // periodic axis
    real metres_per_unit;
    real frequency;     // rad/s of a point on a contact spring
    real damping;       // twice the damping ratio of a soft point on it
    real energy;        // J that any one contact must be able to stop
    real restitution;   // by default
    real lookahead;     // Nothing that is further apart can meet in one step.
    real clearance;     // Anything nearer reports a rate, which tells the solids not to coast.
    real longest_step;  // s; huge if a wall moves, since the clock does not know its speed
    int hardens;        // 0 with a fixed time step, which could not follow that
    uint first_id;      // of point 0
    real reach;         // from a point to the centre of a face that it may touch
    real deepest;       // A point that is further behind a face does not touch it.
    real sheet_gap;     // between two layers of cloth, at least
    real kinship;  // A body's own faces that were nearer at rest count only in a fold of cloth.
    real easing;   // how much of a forgiven overlap with a shape is given back in each step
    int flat;      // 1 in 2-D
} ContactConstants;

// A place as a cell and an offset from its corner, which keeps its digits far from the origin.
typedef struct {
    Home cell;
    Vec4 inside;  // w is free for the record that holds it
} Spot;

KERNEL_FUNCTION Spot spot_of(Grid grid, ContactConstants contact, Home home, Position position) {
    const Spot spot = {
        home, vec4(scale(units_from(grid, home, home, position), contact.metres_per_unit), 0)};
    return spot;
}

KERNEL_FUNCTION Vec3 spot_to(ContactConstants contact, Spot from, Spot to) {
    return plus(vec3((real)(to.cell.x - from.cell.x) * contact.widths.x,
                     (real)(to.cell.y - from.cell.y) * contact.widths.y,
                     (real)(to.cell.z - from.cell.z) * contact.widths.z),
                minus(xyz(to.inside), xyz(from.inside)));
}

// The cell of the grid that stands for one beyond its ends.
KERNEL_FUNCTION int folded(Axis axis, int cell) {
    if (on_axis(axis, cell)) return cell;
    const int remainder = cell % axis.cells;
    return remainder < 0 ? remainder + axis.cells : remainder;
}

KERNEL_FUNCTION real nearest_along(Axis axis, real width, int cells, real inside) {
    if (!axis.periodic) return (real)cells * width + inside;
    const real period = (real)axis.cells * width;
    const real offset = (real)(cells % axis.cells) * width + inside;
    return offset - period * round_nearest(offset / period);
}

// Things that are further apart have an approach_rate that cannot limit the next step.
KERNEL_FUNCTION real lookahead_of(ContactConstants contact, GLOBAL const Clock* clock) {
    if (clock->time_step == 0) return contact.lookahead;
    const real speed = clock->last_speed + clock->last_acceleration * contact.longest_step;
    return greater(lesser(contact.lookahead, (8 * speed + REAL(1e-6)) * contact.longest_step),
                   contact.clearance);
}

typedef struct {
    real friction;
    real restitution;  // over 1 if it has none of its own
} ContactMaterial;

KERNEL_FUNCTION ContactMaterial material_between(ContactConstants contact, ContactMaterial a,
                                                 ContactMaterial b) {
    const real given = lesser(a.restitution, b.restitution);
    const ContactMaterial both = {greater(a.friction, b.friction),
                                  given > 1 ? contact.restitution : given};
    return both;
}

// A spring that is linear at first, and hardens until it holds any energy that the scene has.
typedef struct {
    real stiffness;  // N/m
    real depth;      // m
    real hardening;  // the logarithm of its gain at that depth
} ContactSpring;

KERNEL_FUNCTION real hardening_at(ContactSpring spring, real overlap) {
    const real share = lesser(overlap / spring.depth, REAL(1));
    return spring.hardening * share * share * share * share;
}

// The inverse of the longest step for two things that close at this speed, and may speed up as much
// as anything did in the last step. The harder the spring has become, the less they may close by.
// It is never 0.
KERNEL_FUNCTION real approach_rate(ContactSpring spring, real overlap, real closing,
                                   real acceleration) {
    const real ahead = greater(overlap, REAL(0)) / spring.depth + REAL(0.2);
    const real allowed = greater(-overlap, REAL(0)) / 2 +
                         REAL(0.2) * spring.depth / (1 + spring.hardening * ahead * ahead * ahead);
    return greater(closing, overlap > 0 ? -closing : 0) / allowed +
           square_root(greater(acceleration, REAL(1e-20)) / allowed);
}

KERNEL_FUNCTION ContactSpring spring_for(ContactConstants contact, real mass, real depth) {
    ContactSpring spring = {contact.frequency * contact.frequency * mass, depth, 0};
    if (contact.hardens) {
        const real linear = spring.stiffness * depth * depth;
        spring.hardening = lesser(4 + REAL(1.2) * log_of(1 + contact.energy / linear), REAL(30));
    }
    return spring;
}

typedef struct {
    Vec3 force;
    real held;                // N of that which is taken back at a corner
    real stiffness, damping;  // N/m and N s/m, along the normal
    real grip, grip_damping;  // the same along the surface
} TouchForce;

// The damper is limited, so that the push on the way out is the restitution squared times that on
// the way in. The same share of the energy then comes back, however hard the spring gets.
KERNEL_FUNCTION real damped_push(real elastic, real damping, real receding, real restitution) {
    const real spare = elastic * (1 - restitution * restitution) / (1 + restitution * restitution);
    return elastic + lesser(greater(-damping * receding, -spare), spare);
}

// The deepest corner of an edge or a face, which touches by itself.
typedef struct {
    real overlap, receding;
    int damped;  // 1 if its damper is to be taken back too, so that a rim rolls over it with no
                 // loss
} CornerTouch;

// An edge or a face adds only what its own spring holds beyond that of its corner. `slip` is the
// stretch of the friction spring (Cundall and Strack 1979) times the root of its stiffness, so that
// it gains no energy as it hardens.
KERNEL_FUNCTION TouchForce touch_force(ContactConstants contact, ContactSpring spring,
                                       ContactMaterial material, bool rigid, real overlap,
                                       CornerTouch corner, Vec3 normal, Vec3 velocity,
                                       real time_step, Vec3* slip) {
    const real hardening = hardening_at(spring, overlap);
    const real secant = spring.stiffness * exp_of(hardening);
    const real tangent = secant * (1 + 4 * hardening);
    // A rigid body has a strong damper, which is nearly always at its limit.
    const real restitution = material.restitution;
    const real strength =
        rigid ? 3 / lesser(greater(restitution, REAL(0.1)), REAL(0.5)) : contact.damping;
    const real damping =
        strength / contact.frequency * square_root(spring.stiffness) * square_root(tangent);

    const real receding = dot3(velocity, normal);
    real held = spring.stiffness * exp_of(hardening_at(spring, corner.overlap)) * corner.overlap;
    real push = damped_push(secant * overlap - held, damping, receding, restitution);
    if (corner.damped) {
        held = damped_push(held, damping, corner.receding, restitution);
        push = damped_push(secant * overlap, damping, receding, restitution) - held;
    }

    const real root = square_root(secant);
    const real grip_damping = secant * contact.damping / contact.frequency;
    const Vec3 sliding = across(velocity, normal);
    *slip = plus_scaled(across(*slip, normal), sliding, root * time_step);
    // The spring slides at Coulomb's limit, and the damper has what is left of that.
    const real limit = material.friction * greater(push, REAL(0));
    const real stretched = root * square_root(dot3(*slip, *slip));
    if (stretched > limit) *slip = scale(*slip, limit / greater(stretched, REAL(1e-30)));
    const real speed = greater(square_root(dot3(sliding, sliding)), REAL(1e-30));
    const Vec3 friction =
        plus_scaled(scale(*slip, -root), sliding,
                    -lesser(grip_damping, greater(limit - stretched, REAL(0)) / speed));

    // A lively bounce has little loss to cover the error of its steps, so it asks for shorter ones.
    const real lively = restitution * restitution * restitution * restitution;
    const real care = 1 + 24 * lively * lively;
    const TouchForce found = {plus_scaled(friction, normal, push + held),
                              held,
                              care * tangent,
                              damping,
                              care * secant,
                              grip_damping};
    return found;
}
