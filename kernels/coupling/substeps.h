// Solids take their substeps first, under the load that the fluid had as the step began. The fluid
// then takes its step, and meets their mean velocities. Last, they are kicked by the change in the
// load, so both sides have had the same impulse. docs/coupling-methods.md has the equations.

KERNEL_FUNCTION real longest_substep(StepLimits limits, Clock solids) {
    return limits.substep_share * longest_step_of(limits.solids, solids);
}

KERNEL_FUNCTION Clock with_next_substep(real longest, Clock next) {
    next.halted = next.halted || next.fault != NO_FAULT;
    next.time_step = 0;
    if (!next.halted) next = with_next_step(next, longest);
    next.spanned += next.time_step;
    return next;
}

KERNEL void choose_substep(Work work, StepLimits limits, GLOBAL Clock* solid_clock) {
    FOR_EACH(only) {
        *solid_clock = with_next_substep(longest_substep(limits, *solid_clock), *solid_clock);
    }
}

// If an impact has shortened the substeps, the fluid goes only as far as they went.
KERNEL void end_substeps(Work work, GLOBAL Clock* clock, GLOBAL const Clock* solid_clock) {
    FOR_EACH(only) {
        const real left = solid_clock->remaining;
        if (left <= 0) continue;
        clock->time_step = solid_clock->spanned;
        clock->remaining += left;
        clock->elapsed -= left;
    }
}

KERNEL_FUNCTION Vec4 travelled(Vec4 before, Vec4 motion, real time_step) {
    return vec4(plus_scaled(xyz(before), xyz(motion), time_step), 0);
}

// In a substep it also sums how far each point has moved.
KERNEL void add_fluid_loads(Work work, int substep, GLOBAL const Clock* solid_clock,
                            GLOBAL const Vec4* loads, GLOBAL const Vec4* motions,
                            GLOBAL Vec4* travels, GLOBAL Vec4* forces) {
    const real time_step = solid_clock->time_step;
    FOR_EACH(i) {
        forces[i] = plus4(forces[i], loads[i]);
        if (substep) travels[i] = travelled(travels[i], motions[i], time_step);
    }
}

// Turns `travels` into mean velocities, and keeps the loads that are about to be replaced.
KERNEL void average_motions(Work work, GLOBAL const Clock* clock, GLOBAL const Vec4* loads,
                            GLOBAL Vec4* travels, GLOBAL Vec4* held) {
    const real rate = 1 / greater(clock->time_step, REAL(1e-30));
    FOR_EACH(i) {
        travels[i] = vec4(scale(xyz(travels[i]), rate), 0);
        held[i] = loads[i];
    }
}

// It leaves the changes in `held`, for rigid bodies.
KERNEL void kick_by_change(Work work, Vec3 gravity, real speed_limit, GLOBAL const Clock* clock,
                           GLOBAL Clock* solid_clock, GLOBAL const Tag* tags,
                           GLOBAL const Vec4* loads, GLOBAL Vec4* held, GLOBAL Vec4* forces,
                           GLOBAL Vec4* motions) {
    const real half_step = clock->time_step / 2;
    Peaks peaks = {0, 0};
    FOR_EACH(i) {
        const Vec4 change = vec4(minus(xyz(loads[i]), xyz(held[i])), 0);
        const Vec4 force = plus4(forces[i], change);
        const Vec4 motion = motions[i];
        const Tag tag = tags[i];
        held[i] = change;
        forces[i] = force;
        if (motion.w == 0) continue;
        motions[i] = kicked(vec4(plus_scaled(xyz(motion), xyz(change), half_step / tag.mass), 1),
                            acceleration_of(force, tag, gravity), 0, speed_limit, tag.id,
                            solid_clock, &peaks);
    }
    report_peaks(solid_clock, peaks);
}

// The fluid answers a vibration one step late, and would feed those that are faster than its step.
// Real fluid damps them by carrying their sound away. This does so by adding a share of the quick
// part of each point's elastic force. `steady` is the rest, and its w is 0 until that is known.
KERNEL_FUNCTION Vec3 with_ringing_damped(Vec3 force, real gain, real memory, real time_step,
                                         Vec4* steady) {
    const Vec3 quick = scale(minus(force, xyz(*steady)), memory / (memory + time_step) * steady->w);
    *steady = vec4(minus(force, quick), 1);
    return plus_scaled(force, quick, gain);
}

KERNEL void damp_ringing(Work work, real gain, real memory, GLOBAL const Clock* solid_clock,
                         GLOBAL Vec4* steady, GLOBAL Vec4* forces) {
    const real time_step = solid_clock->time_step;
    FOR_EACH(i) {
        Vec4 own = steady[i];
        forces[i] = vec4(with_ringing_damped(xyz(forces[i]), gain, memory, time_step, &own), 0);
        steady[i] = own;
    }
}
