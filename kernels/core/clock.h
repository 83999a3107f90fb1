// The clocks live on the device, so that a batch of steps needs no round trip to the host. The
// fluid has one, which also counts the batch, and the solids have another, for their substeps.

// Why a particle stopped the run. A fault is stored as id * FAULT_KINDS + kind.
#define FAULT_NOT_FINITE 0U
#define FAULT_SPEED 1U
#define FAULT_DEFORMED 2U  // fluid squeezed, or a spring stretched, beyond reason
#define FAULT_OVERFLOW 3U  // of a fixed-point sum
#define FAULT_KINDS 4U
#define NO_FAULT 0xffffffffU

// The solids' step has this much in hand, so elements report only what is more.
#define HARMLESS_STIFFENING REAL(1.5)

typedef struct {
    real ceiling;  // s; the limit that does not depend on the motion
    real length;   // m; how far a signal may travel in a step
    real signal;   // m/s; the speed of a signal in matter at rest
    real fall;     // m; the step is at most sqrt(fall / acceleration)
    real elastic;  // s; the limit for what has not stiffened
    real travel;   // m; how far a point may move in a step
} PartLimits;

typedef struct {
    PartLimits fluid, solids;
    real fixed;          // s; above zero, it replaces the adaptive step
    real substepped;     // s; the longest step in which solids can take substeps
    real substep_share;  // a substep's limit, over that of a step which solids share with the fluid
} StepLimits;

// For the solids, `remaining` and `planned` are what is left of the fluid's step.
typedef struct {
    real time_step;          // s; of the step under way
    real remaining;          // s; until the time that the batch aims at
    real elapsed;            // s; since the batch began
    real spanned;            // s; by the substeps of this step
    real last_speed;         // m/s; the peak that the step under way began with
    real last_acceleration;  // m/s²; the same
    uint planned;            // steps left in the batch
    uint steps;              // steps taken in the batch
    uint substeps;           // of the solids in each; with 1 they share its stages
    // The bits of non-negative floats order as the floats do, so integer atomics find the peaks.
    uint peak_speed;
    uint peak_acceleration;
    uint peak_stiffening;
    uint peak_contact;  // 1/s; the step is no longer than its inverse
    uint unheld;        // 1 + the id of a point whose contact could not be held, or 0
    uint lost_solids;   // points that have left the domain
    uint fault;         // the lowest one raised; it is never cleared
    uint halted;        // set once the step that raised a fault is over
} Clock;

// It keeps the last 30 bits of the id.
KERNEL_FUNCTION void raise_fault(GLOBAL Clock* clock, uint id, uint kind) {
    const uint fault = id * FAULT_KINDS + kind;
    if (!clock->halted) lower_to(&clock->fault, fault == NO_FAULT ? fault - 1 : fault);
}

KERNEL_FUNCTION void raise_unheld(GLOBAL Clock* clock, uint id) {
    if (!clock->halted) raise_to(&clock->unheld, id + 1);
    raise_fault(clock, id, FAULT_DEFORMED);
}

KERNEL_FUNCTION void report_contact_rate(GLOBAL Clock* clock, real rate) {
    if (rate > 0) raise_to(&clock->peak_contact, float_bits((float)rate));
}

KERNEL_FUNCTION real longest_step_of(PartLimits limits, Clock clock) {
    const real speed = (real)bits_float(clock.peak_speed);
    const real acceleration = greater((real)bits_float(clock.peak_acceleration), REAL(1e-20));
    real longest = lesser(limits.length / (limits.signal + speed), limits.ceiling);
    longest = lesser(square_root(limits.fall / acceleration), longest);
    const real stiffening = (real)bits_float(clock.peak_stiffening) / HARMLESS_STIFFENING;
    longest = lesser(limits.elastic / greater(stiffening, REAL(1)), longest);
    longest = lesser(limits.travel / greater(speed, REAL(1e-6)), longest);
    return lesser(1 / greater((real)bits_float(clock.peak_contact), REAL(1e-20)), longest);
}

// The fluid must also follow a body that is faster than itself.
KERNEL_FUNCTION real longest_fluid_step(StepLimits limits, Clock fluid, Clock solids) {
    if (solids.peak_speed > fluid.peak_speed) fluid.peak_speed = solids.peak_speed;
    return longest_step_of(limits.fluid, fluid);
}

KERNEL_FUNCTION real longest_whole_step(StepLimits limits, Clock fluid, Clock solids) {
    if (limits.fixed > 0) return limits.fixed;
    real longest = longest_step_of(limits.solids, solids);
    if (fluid.substeps > 1)
        longest = lesser(longest * limits.substep_share * (real)fluid.substeps, limits.substepped);
    return lesser(longest_fluid_step(limits, fluid, solids), longest);
}

// How many equal steps, none too long, cover `remaining`.
KERNEL_FUNCTION real steps_to_cover(real longest, real remaining) {
    // The slack stops rounding from adding a step when the step divides the interval.
    return greater(round_up(remaining / longest * REAL(1 - 1e-5)), REAL(1));
}

KERNEL void aim_clock(Work work, real remaining, uint planned, uint substeps, GLOBAL Clock* clock) {
    FOR_EACH(only) {
        clock->remaining = remaining;
        clock->elapsed = 0;
        clock->planned = planned;
        clock->steps = 0;
        clock->substeps = substeps;
    }
}

KERNEL_FUNCTION Clock with_step(Clock next, real time_step) {
    next.time_step = time_step;
    next.elapsed += time_step;
    next.last_speed = (real)bits_float(next.peak_speed);
    next.last_acceleration = (real)bits_float(next.peak_acceleration);
    next.peak_speed = 0;
    next.peak_acceleration = 0;
    next.peak_stiffening = 0;
    next.peak_contact = 0;
    return next;
}

// Divides the remaining time evenly, so that steps land on it exactly and change smoothly. It never
// arrives before the last planned step, so no step that the host has queued is wasted.
KERNEL_FUNCTION Clock with_next_step(Clock next, real longest) {
    const real steps = greater(steps_to_cover(longest, next.remaining), (real)next.planned);
    next = with_step(next, steps == 1 ? next.remaining : next.remaining / steps);
    next.remaining -= next.time_step;
    next.planned -= 1;
    next.steps += 1;
    return next;
}

KERNEL_FUNCTION void begin_whole_step(real longest, Clock* fluid, Clock* solids) {
    fluid->halted = solids->halted = fluid->fault != NO_FAULT || solids->fault != NO_FAULT;
    fluid->time_step = solids->time_step = solids->spanned = 0;
    solids->elapsed = fluid->elapsed;
    if (!fluid->halted) {
        *fluid = with_next_step(*fluid, longest);
        if (fluid->substeps == 1) *solids = with_step(*solids, fluid->time_step);
    }
    solids->remaining = fluid->time_step;
    solids->planned = fluid->substeps;
}

KERNEL void choose_time_step(Work work, StepLimits limits, GLOBAL Clock* clock,
                             GLOBAL Clock* solid_clock) {
    FOR_EACH(only) {
        Clock fluid = *clock;
        Clock solids = *solid_clock;
        begin_whole_step(longest_whole_step(limits, fluid, solids), &fluid, &solids);
        *clock = fluid;
        *solid_clock = solids;
    }
}
