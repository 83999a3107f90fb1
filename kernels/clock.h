// The clock lives on the device, so that a batch of steps needs no round trip to the host.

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
    real fixed;        // s; above zero, it replaces the adaptive step
    real ceiling;      // s; the limit that does not depend on the motion
    real length;       // m; how far a signal may travel in a step
    real signal;       // m/s; the speed of a signal in matter at rest
    real fall;         // m; the step is at most sqrt(fall / acceleration)
    real elastic;      // s; the limit for solids that have not stiffened
    real travel;       // m; how far a solid may move in a step
    real speed_limit;  // m/s; anything faster has diverged
} StepLimits;

typedef struct {
    real time_step;          // s; of the step under way
    real remaining;          // s; until the time that the batch aims at
    real elapsed;            // s; since the batch began
    real last_speed;         // m/s; the peak that the step under way began with
    real last_acceleration;  // m/s²; the same
    uint planned;            // steps left in the batch
    uint steps;              // steps taken in the batch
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

KERNEL_FUNCTION void raise_fault(GLOBAL Clock* clock, uint id, uint kind) {
    if (!clock->halted) lower_to(&clock->fault, id * FAULT_KINDS + kind);
}

KERNEL_FUNCTION void raise_unheld(GLOBAL Clock* clock, uint id) {
    if (!clock->halted) raise_to(&clock->unheld, id + 1);
    raise_fault(clock, id, FAULT_DEFORMED);
}

KERNEL_FUNCTION void report_contact_rate(GLOBAL Clock* clock, real rate) {
    if (rate > 0) raise_to(&clock->peak_contact, float_bits((float)rate));
}

// How many equal steps, none too long, cover `remaining`.
KERNEL_FUNCTION real steps_to_cover(StepLimits limits, Clock clock, real remaining) {
    real longest = limits.fixed;
    if (longest == 0) {
        const real speed = (real)bits_float(clock.peak_speed);
        const real acceleration = greater((real)bits_float(clock.peak_acceleration), REAL(1e-20));
        longest = lesser(limits.length / (limits.signal + speed), limits.ceiling);
        longest = lesser(square_root(limits.fall / acceleration), longest);
        const real stiffening = (real)bits_float(clock.peak_stiffening) / HARMLESS_STIFFENING;
        longest = lesser(limits.elastic / greater(stiffening, REAL(1)), longest);
        longest = lesser(limits.travel / greater(speed, REAL(1e-6)), longest);
        longest = lesser(1 / greater((real)bits_float(clock.peak_contact), REAL(1e-20)), longest);
    }
    // The slack stops rounding from adding a step when the step divides the interval.
    return greater(round_up(remaining / longest * REAL(1 - 1e-5)), REAL(1));
}

KERNEL void aim_clock(Work work, real remaining, uint planned, GLOBAL Clock* clock) {
    FOR_EACH(only) {
        clock->remaining = remaining;
        clock->elapsed = 0;
        clock->planned = planned;
        clock->steps = 0;
    }
}

// Divides the remaining time evenly, so that steps land on it exactly and change smoothly. It never
// arrives before the batch's last step, so no step that the host has queued is wasted.
KERNEL void choose_time_step(Work work, StepLimits limits, GLOBAL Clock* clock) {
    FOR_EACH(only) {
        Clock next = *clock;
        next.halted = next.fault != NO_FAULT;
        next.time_step = 0;
        if (!next.halted) {
            const real steps =
                greater(steps_to_cover(limits, next, next.remaining), (real)next.planned);
            next.time_step = steps == 1 ? next.remaining : next.remaining / steps;
            next.remaining -= next.time_step;
            next.elapsed += next.time_step;
            next.planned -= 1;
            next.steps += 1;
            next.last_speed = (real)bits_float(next.peak_speed);
            next.last_acceleration = (real)bits_float(next.peak_acceleration);
            next.peak_speed = 0;
            next.peak_acceleration = 0;
            next.peak_stiffening = 0;
            next.peak_contact = 0;
        }
        *clock = next;
    }
}
