// Sinks: how a kernel that visits each pair once adds to sums that other threads add to as well.

#define SINK_ATOMIC 0
#define SINK_CAS 1
#define SINK_FIXED 2

// Fixed-point totals lie in planes, x first, so that neighbouring threads share a cache line. One
// more total follows the planes: 1 + the highest index that has overflowed.
typedef struct {
    real force_scale;  // counts per unit of x, y and z
    real rate_scale;   // and of w; 0 if there is no plane for it
    real most;         // counts in one term, which leaves room for a sum of many
    uint count;        // of sums
    int kind;
} Sink;

#define SINK_PARAMETERS Sink sink, GLOBAL int64 *totals

KERNEL_FUNCTION int64 total_at(Sink sink, int plane, uint index) {
    return (int64)plane * sink.count + index;
}

KERNEL_FUNCTION GLOBAL uint* overflow_of(SINK_PARAMETERS) {
    return (GLOBAL uint*)(totals + total_at(sink, sink.rate_scale > 0 ? 4 : 3, 0));
}

KERNEL_FUNCTION void deposit_fixed(SINK_PARAMETERS, uint index, Vec4 value) {
    const Vec3 force = scale(xyz(value), sink.force_scale);
    const real rate = value.w * sink.rate_scale;
    if (!(magnitude(force.x) + magnitude(force.y) + magnitude(force.z) + magnitude(rate) <=
          sink.most)) {
        raise_to(overflow_of(sink, totals), index + 1);
        return;
    }
    if (force.x != 0) add_int64(totals + total_at(sink, 0, index), nearest_int64(force.x));
    if (force.y != 0) add_int64(totals + total_at(sink, 1, index), nearest_int64(force.y));
    if (force.z != 0) add_int64(totals + total_at(sink, 2, index), nearest_int64(force.z));
    if (rate != 0) add_int64(totals + total_at(sink, 3, index), nearest_int64(rate));
}

// Each back end adds the four numbers with as few operations as it can.
KERNEL_FUNCTION void deposit(SINK_PARAMETERS, GLOBAL Vec4* sums, uint index, Vec4 value) {
    if (sink.kind == SINK_FIXED) {
        deposit_fixed(sink, totals, index, value);
    } else if (sink.kind == SINK_ATOMIC) {  // NOLINT(bugprone-branch-clone): the same on the CPU
        add_four_natively(&sums[index].x, value.x, value.y, value.z, value.w);
    } else {
        add_four_by_swapping(&sums[index].x, value.x, value.y, value.z, value.w);
    }
}

// Gives one fixed-point total, and leaves it clear. One in the top half of the range counts as an
// overflow, which raises a fault under the id in `tag`.
KERNEL_FUNCTION Vec4 take_total(SINK_PARAMETERS, GLOBAL Clock* clock, GLOBAL const Tag* tag,
                                uint index) {
    // Every read comes before the first write, or each would wait for the last.
    const uint overflow = *overflow_of(sink, totals);
    const bool rated = sink.rate_scale > 0;
    const Vec3 force =
        vec3((real)totals[total_at(sink, 0, index)], (real)totals[total_at(sink, 1, index)],
             (real)totals[total_at(sink, 2, index)]);
    const real rate = rated ? (real)totals[total_at(sink, 3, index)] : 0;
    for (int plane = 0; plane < (rated ? 4 : 3); ++plane) totals[total_at(sink, plane, index)] = 0;

    const real largest = greater(greater(magnitude(force.x), magnitude(force.y)),
                                 greater(magnitude(force.z), magnitude(rate)));
    if (overflow == index + 1 || largest >= (real)((int64)1 << 62))
        raise_fault(clock, tag->id, FAULT_OVERFLOW);
    return vec4(scale(force, 1 / sink.force_scale), rated ? rate / sink.rate_scale : 0);
}

// Moves the fixed-point totals into the sums.
KERNEL void settle_totals(Work work, SINK_PARAMETERS, GLOBAL Clock* clock, GLOBAL const Tag* tags,
                          GLOBAL Vec4* sums) {
    FOR_EACH(i) {
        const Vec4 before = sums[i];
        sums[i] = plus4(before, take_total(sink, totals, clock, tags + i, i));
    }
}
