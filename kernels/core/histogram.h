// Weighted histograms.
//
// Values and edges come as the bits of doubles and are compared as integers, so that a device with
// no double precision still puts a value on the right side of an edge. A bin holds its lower edge.

// The bins that fit a work group's memory. More are taken a window at a time.
#define GROUP_BINS 1024U

// Integers in the order of the doubles, with both zeros the same.
KERNEL_FUNCTION int64 in_order(int64 bits) {
    return bits < 0 ? -(bits & (int64)0x7fffffffffffffffL) : bits;
}

// `count` if the value is outside.
KERNEL_FUNCTION uint bin_of(GLOBAL const int64* edges, uint count, int64 bits) {
    const int64 value = in_order(bits);
    if (value < in_order(edges[0]) || value >= in_order(edges[count])) return count;
    uint bin = 0;
    for (uint left = count; left > 1;) {
        const uint step = left / 2;
        bin += value >= in_order(edges[bin + step]) ? step : 0;
        left -= step;
    }
    return bin;
}

// What rounding took from before + added (Knuth's two-sum).
KERNEL_FUNCTION real rounding_of(real before, real added) {
    const real after = before + added;
    const real taken = after - before;
    return (before - (after - taken)) + (added - taken);
}

// Each work group sums into bins of its own, in the sink's way, and then deposits them: the weights
// in x, what rounding took from them in y, and the count in z. In fixed point a count is one count.
// The sums have several copies, so that few work groups round into each.
KERNEL void scatter_bins(Work work, uint first_bin, uint bin_count, uint all_bins, uint copies,
                         GLOBAL const int64* edges, GLOBAL const int64* values,
                         GLOBAL const real* weights, GLOBAL Vec4* sums, SINK_PARAMETERS) {
    GROUP_MEMORY real group_sums[GROUP_BINS];
    GROUP_MEMORY real group_roundings[GROUP_BINS];
    GROUP_MEMORY int64 group_totals[GROUP_BINS];
    GROUP_MEMORY uint group_counts[GROUP_BINS];
    FOR_EACH_IN_GROUP(bin, bin_count) {
        group_sums[bin] = group_roundings[bin] = 0;
        group_totals[bin] = 0;
        group_counts[bin] = 0;
    }
    wait_for_group();
    FOR_EACH(i) {
        const uint bin = bin_of(edges + first_bin, bin_count, values[i]);
        if (bin == bin_count) continue;
        const real weight = weights[i];
        group_increment(group_counts + bin);
        if (sink.kind == SINK_FIXED) {
            group_add_int64(group_totals + bin, nearest_int64(weight * sink.force_scale));
            continue;
        }
        const bool native = sink.kind == SINK_ATOMIC;
        const real lost = rounding_of(group_add(group_sums + bin, weight, native), weight);
        if (lost != 0) group_add(group_roundings + bin, lost, native);
    }
    wait_for_group();
    FOR_EACH_IN_GROUP(bin, bin_count) {
        if (group_counts[bin] == 0) continue;
        const uint index = GROUP_INDEX % copies * all_bins + first_bin + bin;
        if (sink.kind == SINK_FIXED) {
            add_int64(totals + total_at(sink, 0, index), group_totals[bin]);
            add_int64(totals + total_at(sink, 2, index), (int64)group_counts[bin]);
        } else {
            deposit(sink, totals, sums, index,
                    vec4(vec3(group_sums[bin], group_roundings[bin], (real)group_counts[bin]), 0));
        }
    }
}

// Each of `items` threads takes a stretch of the values, in order, into a copy of the bins that is
// its own. The copies have the same x, y and z as above.
KERNEL void gather_bins(Work work, uint items, uint count, uint bin_count,
                        GLOBAL const int64* edges, GLOBAL const int64* values,
                        GLOBAL const real* weights, GLOBAL Vec4* copies) {
    const uint stretch = (count + items - 1) / items;
    FOR_EACH(item) {
        for (uint i = item * stretch; i < (item + 1) * stretch && i < count; ++i) {
            const uint bin = bin_of(edges, bin_count, values[i]);
            if (bin == bin_count) continue;
            GLOBAL Vec4* const sum = copies + item * bin_count + bin;
            const real weight = weights[i];
            *sum = plus4(*sum, vec4(vec3(weight, rounding_of(sum->x, weight), 1), 0));
        }
    }
}
