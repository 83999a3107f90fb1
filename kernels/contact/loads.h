// The loads of contact, on their way to the points that take them. Each goes on a list
// that its point keeps, and the point sums its list in order of index. So the result is the same
// with every strategy, whichever thread came first.

typedef struct {
    Wrench wrench;
    uint next;  // 1 + the index of another load on the same point, or 0
} Load;

// What a point of a soft body takes. `lightness` is 1 over its mass, or twice that if the other
// thing can move too.
KERNEL_FUNCTION Wrench share_of_touch(TouchForce touch, real share, real lightness) {
    const real weight = magnitude(share) * lightness;
    const Wrench wrench = {scale(touch.force, share),
                           {0, 0, 0},
                           touch.stiffness * weight,
                           greater(touch.damping, touch.grip_damping) * weight};
    return wrench;
}

KERNEL_FUNCTION void post_load(GLOBAL Load* loads, GLOBAL uint* heads, uint index, uint point,
                               Wrench wrench) {
    const Load load = {wrench, exchange_with(heads + point, index + 1)};
    loads[index] = load;
}

KERNEL_FUNCTION Wrench sum_of_loads(GLOBAL const Load* loads, uint head) {
    Wrench sum = no_wrench();
    for (uint last = 0; head != 0;) {
        uint least = NO_INDEX;
        for (uint k = head; k != 0; k = loads[k - 1].next)
            least = k > last && k < least ? k : least;
        if (least == NO_INDEX) break;
        sum = plus_wrench(sum, loads[least - 1].wrench);
        last = least;
    }
    return sum;
}

// Where ranks divide the search for contact, these two pass its loads between them. The first takes
// each point's sum off its list, and gives the point in place of `next`. The second puts such sums
// back on the lists.
KERNEL void collect_loads(Work work, GLOBAL const Load* loads, GLOBAL uint* heads,
                          GLOBAL uint* count, GLOBAL Load* sums) {
    FOR_EACH(i) {
        if (heads[i] == 0) continue;
        const Load sum = {sum_of_loads(loads, heads[i]), i};
        sums[fetch_increment(count)] = sum;
        heads[i] = 0;
    }
}

KERNEL void repost_loads(Work work, GLOBAL Load* loads, GLOBAL uint* heads) {
    FOR_EACH(k) post_load(loads, heads, k, loads[k].next, loads[k].wrench);
}

// A point that cannot move by itself hands its sum on to `carried`, if there are rigid bodies.
KERNEL void gather_loads(Work work, int any_rigid, GLOBAL Clock* clock, GLOBAL const Load* loads,
                         GLOBAL const Vec4* motions, GLOBAL uint* heads, GLOBAL Vec4* forces,
                         GLOBAL Wrench* carried) {
    real rate = 0;
    FOR_EACH(i) {
        const uint head = heads[i];
        if (head == 0 && !any_rigid) continue;
        const Wrench sum = sum_of_loads(loads, head);
        if (head != 0) heads[i] = 0;
        if (motions[i].w == 0) {
            if (any_rigid) carried[i] = sum;
        } else if (head != 0) {
            forces[i] = plus4(forces[i], vec4(sum.force, 0));
            rate = greater(rate, contact_rate(sum, SOFT_DECAY));
        }
    }
    report_contact_rate(clock, rate);
}
