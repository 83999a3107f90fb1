// The repulsion between all the nodes of each connected component of a drawing.
//
// The counting sort orders the nodes along a Hilbert curve, on cells that are split where they are
// crowded. Any run of that order is compact, so a Barnes-Hut tree needs no pointers: a bundle is 16
// nodes in a row, and a cluster of level l is 4^l bundles in a row. A node's Tag holds its id, its
// charge as the mass, and its component as the object. Its Position counts signed fixed-point
// units.

#define BUNDLE_SIZE 16

// A CPU takes a bundle's worth of nodes at once, in its vector registers.
#if defined(__CUDACC__) || defined(__OPENCL_VERSION__)
#define BUNDLE_LANES 1
#else
#define BUNDLE_LANES BUNDLE_SIZE
#endif

#define CURVE_BITS 20
#define NO_NODE 0xffffffffU

// A place along the curve, in 2^-64ths of it.
typedef unsigned long CurveKey;

// Nodes of one component have consecutive ids. They repel each other and no others.
typedef struct {
    uint first_node, nodes;
    uint first_bundle, bundles;
    real extent;         // The curve covers this far from the origin along each axis.
    real far_strength;   // of the force that falls as 1 / distance
    real near_strength;  // of the force that falls as 1 / distance³
    real softening;      // added to the squared distance
} GraphComponent;

typedef struct PACKED_FOR_LOADS {
    real x[BUNDLE_SIZE], y[BUNDLE_SIZE], z[BUNDLE_SIZE], charge[BUNDLE_SIZE];
} NodeBundle;

typedef struct {
    Vec4 centre;  // of charge, with the total as w
    Vec4 low;     // a corner of its box; w is the squared distance beyond which it acts as a point
    Vec4 high;    // the opposite corner
} NodeCluster;

// The force on a unit charge, over its offset from another.
KERNEL_FUNCTION real repulsion_over_offset(GraphComponent component, real squared_distance) {
    const real inverse = 1 / (squared_distance + component.softening);
    return inverse * (component.far_strength + component.near_strength * inverse);
}

KERNEL_FUNCTION Vec3 drawn_at(Position position, real units_per_length) {
    const Position origin = {0, 0, 0, 0};
    return scale(offset_to(origin, position), 1 / units_per_length);
}

KERNEL_FUNCTION uint curve_cell(real coordinate) {
    return (uint)(saturate((coordinate + 1) / 2) * REAL((1 << CURVE_BITS) - 1));
}

typedef struct {
    uint x[BUNDLE_LANES], y[BUNDLE_LANES], z[BUNDLE_LANES];
    CurveKey key[BUNDLE_LANES];
} LaneCells;

// Takes one bit of an axis into the keys, and turns the finer bits to suit it: those of x are
// mirrored if it is set, and otherwise swapped with the axis's. After Skilling, "Programming the
// Hilbert curve" (2004).
KERNEL_FUNCTION void follow_curve(LaneCells* cells, uint* axis, int bit) {
    const uint finer = (1U << bit) - 1;
    for (int lane = 0; lane < BUNDLE_LANES; ++lane) {
        const uint set = axis[lane] >> bit & 1;
        const uint swapped = (cells->x[lane] ^ axis[lane]) & finer & (set - 1);
        axis[lane] ^= swapped;
        cells->x[lane] ^= swapped | (finer & (0 - set));
        cells->key[lane] = cells->key[lane] << 1 | set;
    }
}

// Which of so many equal parts a key is in. The key times `parts` is its place within that part.
KERNEL_FUNCTION uint part_of_curve(CurveKey key, uint parts) {
    return (uint)(((key >> 32) * parts + ((key & 0xffffffffU) * parts >> 32)) >> 32);
}

// Each component's curve is cut into as many cells as it has nodes.
KERNEL void far_field_locate(Work work, uint nodes, int dimensions, real units_per_length,
                             GLOBAL const GraphComponent* components, GLOBAL const Tag* tags,
                             GLOBAL const Position* positions, GLOBAL CurveKey* keys,
                             GLOBAL uint* cells) {
    FOR_EACH(first) {
        if (first % BUNDLE_LANES != 0) continue;
        LaneCells lanes;
        for (uint lane = 0; lane < BUNDLE_LANES; ++lane) {
            const uint node = first + lane < nodes ? first + lane : first;
            const real extent = components[tags[node].object].extent;
            const Vec3 point = scale(drawn_at(positions[node], units_per_length), 1 / extent);
            lanes.x[lane] = curve_cell(point.x);
            lanes.y[lane] = curve_cell(point.y);
            lanes.z[lane] = curve_cell(point.z);
            lanes.key[lane] = 0;
        }
        for (int bit = CURVE_BITS - 1; bit >= 0; --bit) {
            follow_curve(&lanes, lanes.x, bit);
            follow_curve(&lanes, lanes.y, bit);
            if (dimensions == 3) follow_curve(&lanes, lanes.z, bit);
        }
        for (uint node = first; node < first + BUNDLE_LANES && node < nodes; ++node) {
            CurveKey key = lanes.key[node - first];
            for (int shift = 1; shift < 64; shift *= 2) key ^= key >> shift;  // from Gray code
            key <<= 64 - dimensions * CURVE_BITS;
            const GraphComponent component = components[tags[node].object];
            cells[node] = component.first_node + part_of_curve(key, component.nodes);
            keys[node] = key * component.nodes;
        }
    }
}

// Cuts each cell into as many as it holds nodes, which leaves their number as it was.
KERNEL void far_field_split(Work work, GLOBAL const uint* starts, GLOBAL CurveKey* keys,
                            GLOBAL uint* cells) {
    FOR_EACH(node) {
        const uint first = starts[cells[node]];
        const uint crowd = starts[cells[node] + 1] - first;
        cells[node] = first + part_of_curve(keys[node], crowd);
        keys[node] *= crowd;
    }
}

// Assigns the nodes to their bundles. A component's last bundle keeps its NO_NODE in the spare
// slots.
KERNEL void far_field_assign(Work work, GLOBAL const GraphComponent* components,
                             GLOBAL const Tag* tags, GLOBAL const uint* cells,
                             GLOBAL const uint* starts, GLOBAL const uint* members,
                             GLOBAL uint* bundled) {
    FOR_EACH(node) {
        const GraphComponent component = components[tags[node].object];
        const uint end = starts[cells[node] + 1];
        uint place = starts[cells[node]];
        for (uint k = place; k < end; ++k) place += (uint)(members[k] < node);
        bundled[component.first_bundle * BUNDLE_SIZE + (place - component.first_node)] = node;
    }
}

KERNEL_FUNCTION Vec3 least_by_axis(Vec3 a, Vec3 b) {
    return vec3(lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z));
}

KERNEL_FUNCTION Vec3 most_by_axis(Vec3 a, Vec3 b) {
    return vec3(greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z));
}

// From a box and the sums of charge times position and of charge. It acts as a point beyond
// `opening` times the distance from its centre to its furthest corner.
KERNEL_FUNCTION NodeCluster make_cluster(Vec4 moment, Vec3 low, Vec3 high, real opening) {
    const Vec3 centre = scale(xyz(moment), 1 / moment.w);
    const Vec3 corner = most_by_axis(minus(centre, low), minus(high, centre));
    const NodeCluster cluster = {
        vec4(centre, moment.w), vec4(low, opening * opening * dot3(corner, corner)), vec4(high, 0)};
    return cluster;
}

// Fills the bundles, and the clusters of level 0.
KERNEL void far_field_bundle(Work work, real units_per_length, real opening,
                             GLOBAL const uint* bundled, GLOBAL const Tag* tags,
                             GLOBAL const Position* positions, GLOBAL NodeBundle* bundles,
                             GLOBAL NodeCluster* clusters) {
    FOR_EACH(bundle) {
        const Vec3 first = drawn_at(positions[bundled[bundle * BUNDLE_SIZE]], units_per_length);
        Vec3 low = first;
        Vec3 high = first;
        Vec4 moment = zero4();
        for (uint slot = 0; slot < BUNDLE_SIZE; ++slot) {
            const uint node = bundled[bundle * BUNDLE_SIZE + slot];
            const Vec3 point =
                node == NO_NODE ? first : drawn_at(positions[node], units_per_length);
            const real charge = node == NO_NODE ? 0 : tags[node].mass;
            bundles[bundle].x[slot] = point.x;
            bundles[bundle].y[slot] = point.y;
            bundles[bundle].z[slot] = point.z;
            bundles[bundle].charge[slot] = charge;
            low = least_by_axis(low, point);
            high = most_by_axis(high, point);
            moment = plus4(moment, vec4(scale(point, charge), charge));
        }
        clusters[bundle] = make_cluster(moment, low, high, opening);
    }
}

// Level l has bundle_count / 4^l clusters, rounded down, and they start at levels[l].
KERNEL void far_field_merge(Work work, uint level, real opening, GLOBAL const uint* levels,
                            GLOBAL NodeCluster* clusters) {
    FOR_EACH(cluster) {
        const uint first = levels[level - 1] + 4 * cluster;
        Vec3 low = xyz(clusters[first].low);
        Vec3 high = xyz(clusters[first].high);
        Vec4 moment = zero4();
        for (uint k = first; k < first + 4; ++k) {
            const NodeCluster part = clusters[k];
            low = least_by_axis(low, xyz(part.low));
            high = most_by_axis(high, xyz(part.high));
            moment = plus4(moment, vec4(scale(xyz(part.centre), part.centre.w), part.centre.w));
        }
        clusters[levels[level] + cluster] = make_cluster(moment, low, high, opening);
    }
}

typedef struct {
    real x[BUNDLE_LANES], y[BUNDLE_LANES], z[BUNDLE_LANES];
} LaneVectors;

KERNEL_FUNCTION void repel_lanes(GraphComponent component, Vec4 source, const LaneVectors* points,
                                 LaneVectors* fields) {
    for (int lane = 0; lane < BUNDLE_LANES; ++lane) {
        const Vec3 offset =
            minus(vec3(points->x[lane], points->y[lane], points->z[lane]), xyz(source));
        const real push = source.w * repulsion_over_offset(component, dot3(offset, offset));
        fields->x[lane] += push * offset.x;
        fields->y[lane] += push * offset.y;
        fields->z[lane] += push * offset.z;
    }
}

KERNEL_FUNCTION bool acts_as_point(Vec3 centre, real squared_reach, NodeCluster on) {
    const Vec3 gap = minus(centre, most_by_axis(least_by_axis(centre, xyz(on.high)), xyz(on.low)));
    return dot3(gap, gap) > squared_reach;
}

// The level of the largest cluster that starts at a bundle and ends no later than `end`.
KERNEL_FUNCTION uint top_level_at(uint bundle, uint end) {
    const uint bits = bundle | 1U << (31 - leading_zeros(end - bundle));
    return (uint)(31 - leading_zeros(bits & (0 - bits))) / 2;
}

// The force on each node, by id, with one item for each slot. A node adds nothing to itself, since
// its offset is zero.
KERNEL void far_field_repel(Work work, GLOBAL const GraphComponent* components,
                            GLOBAL const Tag* tags, GLOBAL const uint* bundled,
                            GLOBAL const NodeBundle* bundles, GLOBAL const uint* levels,
                            GLOBAL const NodeCluster* clusters, GLOBAL Vec4* forces) {
    FOR_EACH(slot) {
        if (slot % BUNDLE_LANES != 0 || bundled[slot] == NO_NODE) continue;
        const GraphComponent component = components[tags[bundled[slot]].object];
        const NodeCluster home = clusters[slot / BUNDLE_SIZE];
        GLOBAL const NodeBundle* const own = bundles + slot / BUNDLE_SIZE;
        const uint first = slot % BUNDLE_SIZE;
        LaneVectors points;
        LaneVectors fields;
        for (uint lane = 0; lane < BUNDLE_LANES; ++lane) {
            points.x[lane] = own->x[first + lane];
            points.y[lane] = own->y[first + lane];
            points.z[lane] = own->z[first + lane];
            fields.x[lane] = fields.y[lane] = fields.z[lane] = 0;
        }

        const uint end = component.first_bundle + component.bundles;
        uint bundle = component.first_bundle;
        for (uint level = top_level_at(bundle, end); bundle < end;) {
            GLOBAL const NodeCluster* const cluster =
                clusters + levels[level] + (bundle >> 2 * level);
            if (acts_as_point(xyz(cluster->centre), cluster->low.w, home)) {
                repel_lanes(component, cluster->centre, &points, &fields);
            } else if (level > 0) {
                --level;
                continue;
            } else {
                GLOBAL const NodeBundle* const other = bundles + bundle;
                for (int k = 0; k < BUNDLE_SIZE; ++k) {
                    const Vec3 point = vec3(other->x[k], other->y[k], other->z[k]);
                    repel_lanes(component, vec4(point, other->charge[k]), &points, &fields);
                }
            }
            bundle += 1U << 2 * level;
            if (bundle < end) level = top_level_at(bundle, end);
        }

        for (uint lane = 0; lane < BUNDLE_LANES && bundled[slot + lane] != NO_NODE; ++lane) {
            const Vec3 field = vec3(fields.x[lane], fields.y[lane], fields.z[lane]);
            forces[bundled[slot + lane]] = vec4(scale(field, own->charge[first + lane]), 0);
        }
    }
}
