// Keeps the cells of spring lattices from turning inside out. Springs alone cannot, since a cell's
// mirror image has the same lengths. A corner's fullness is the volume that its three edges span,
// over the least such volume in its cell at rest, and a corner whose fullness is too low pushes
// back.

// Corner k is a step along axis a if bit a of k is set. In 2-D only the first four are used.
typedef struct PACKED_FOR_LOADS {
    uint corners[8];
} LatticeCell;

typedef struct {
    real inverse_volume;  // 1/m³; negative if the axes are left-handed
    real stiffness;       // J, of one corner
    real spare;           // the share of its push that damping may add or take away
} LatticeCellKind;

// Cells are seldom near to being crushed, so each is looked at only when it might have come to be.
typedef struct {
    real room;     // m by which its edges may change before that
    real closing;  // m/s; no edge changes faster
} CellWatch;

typedef struct {
    real metres_per_unit;
    real least_fullness;    // A corner with less pushes back.
    real watched_fullness;  // A corner with less shortens the step, ahead of that.
    real retardation;       // s; a corner's damping over its stiffness
    real step;              // s; the solids' step at rest over its limit of 1.7 rad
    int flat;               // 1 in 2-D
} LatticeConstants;

// Fills `places` with each corner's offset from the first. False if the cell has lost a point.
KERNEL_FUNCTION bool place_corners(LatticeConstants lattice, GLOBAL const LatticeCell* cell,
                                   GLOBAL const Position* positions, Vec3* places) {
    const Position first = positions[cell->corners[0]];
    real present = 1;
    for (int k = 0; k < 8; ++k) {
        const Position position = positions[cell->corners[lattice.flat ? k & 3 : k]];
        places[k] = scale(offset_to(first, position), lattice.metres_per_unit);
        present *= position.w;
    }
    return present != 0;
}

KERNEL_FUNCTION void load_velocities(LatticeConstants lattice, GLOBAL const LatticeCell* cell,
                                     GLOBAL const Vec4* motions, Vec3* velocities) {
    for (int k = 0; k < 8; ++k)
        velocities[k] = xyz(motions[cell->corners[lattice.flat ? k & 3 : k]]);
}

// The three edges that meet at a corner, each along its axis.
KERNEL_FUNCTION Triple edges_at(const Vec3* places, int corner, int flat) {
    Triple edges = {minus(places[corner | 1], places[corner & 6]),
                    minus(places[corner | 2], places[corner & 5]),
                    minus(places[corner | 4], places[corner & 3])};
    edges.c.y += (real)flat;
    return edges;
}

KERNEL_FUNCTION real longest_edge(const Vec3* places) {
    real squared = 0;
    for (int k = 0; k < 4; ++k) {
        // These four corners have all twelve edges between them.
        const Triple edges = edges_at(places, k ^ (k == 1 || k == 2 ? 4 : 0), 0);
        squared = greater(greater(squared, dot3(edges.a, edges.a)),
                          greater(dot3(edges.b, edges.b), dot3(edges.c, edges.c)));
    }
    return square_root(squared);
}

// Marks the points of each cell that has a corner under the watched fullness.
KERNEL void watch_lattice_cells(Work work, LatticeConstants lattice, GLOBAL const Clock* clock,
                                GLOBAL const LatticeCell* cells,
                                GLOBAL const LatticeCellKind* kinds,
                                GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                                GLOBAL CellWatch* watches, GLOBAL uint* marks) {
    const real time_step = clock->time_step;
    const real speeding = 2 * clock->last_acceleration * time_step;
    FOR_EACH(c) {
        CellWatch watch = watches[c];
        watch.closing += speeding;
        watch.room -= watch.closing * time_step;
        Vec3 places[8];
        if (watch.room <= 0 && place_corners(lattice, cells + c, positions, places)) {
            const real inverse_volume = kinds[c].inverse_volume;
            real spare = REAL(1e30);
            for (int k = 0; k < 8; ++k) {
                const Triple edges = edges_at(places, k, lattice.flat);
                spare = lesser(spare, inverse_volume * dot3(edges.a, cross3(edges.b, edges.c)) -
                                          lattice.watched_fullness);
            }
            // If no edge changes by more than d, a quarter of the longest or less, then no volume
            // changes by more than 4 d times the longest squared.
            const real longest = longest_edge(places);
            const real area = greater(lattice.flat ? longest : longest * longest, REAL(1e-30));
            watch.room = lesser(spare / (4 * area * magnitude(inverse_volume)), longest / 4);
            for (int k = 0; spare < 0 && k < (lattice.flat ? 4 : 8); ++k)
                marks[cells[c].corners[k]] = 1;
            load_velocities(lattice, cells + c, motions, places);
            watch.closing = longest_edge(places);
        }
        watches[c] = watch;
    }
}

// Adds the push of one cell's corners on its corner `own`. In w goes a bound on their stiffness.
KERNEL_FUNCTION Vec4 add_cell_push(Vec4 sum, LatticeConstants lattice, LatticeCellKind kind,
                                   const Vec3* places, const Vec3* velocities, int own) {
    // The point's own corner has it in all three edges, and each corner beside it in one.
    for (int k = 0; k < (lattice.flat ? 3 : 4); ++k) {
        const int shared = k == 0 ? 7 : 1 << (k - 1);
        const int corner = k == 0 ? own : own ^ shared;
        const Triple edges = edges_at(places, corner, lattice.flat);
        const Triple slopes = {cross3(edges.b, edges.c), cross3(edges.c, edges.a),
                               lattice.flat ? vec3(0, 0, 0) : cross3(edges.a, edges.b)};
        const real fullness = kind.inverse_volume * dot3(edges.a, slopes.a);
        if (fullness >= lattice.watched_fullness) continue;
        const Vec3 signs = vec3((real)(shared & 1) * (own & 1 ? 1 : -1),
                                (real)(shared >> 1 & 1) * (own & 2 ? 1 : -1),
                                (real)(shared >> 2) * (own & 4 ? 1 : -1));
        const Vec3 gradient = scale(times(slopes, signs), kind.inverse_volume);
        const Triple rates = edges_at(velocities, corner, 0);
        const real filling =
            kind.inverse_volume *
            (dot3(slopes.a, rates.a) + dot3(slopes.b, rates.b) + dot3(slopes.c, rates.c));
        const real lack = lattice.least_fullness - fullness;
        const real spare = kind.spare * greater(lack, REAL(0));
        const real push =
            kind.stiffness * (greater(lack, REAL(0)) +
                              lesser(greater(-lattice.retardation * filling, -spare), spare));
        // The sizes of the four points' gradients add up to at most this.
        const real all = 2 * magnitude(kind.inverse_volume) * square_root(3 * squared_norm(slopes));
        sum = vec4(plus_scaled(xyz(sum), gradient, push),
                   sum.w + kind.stiffness * all * square_root(dot3(gradient, gradient)));
    }
    return sum;
}

// Each marked point gathers from its cells, whatever the strategy. `around` lists those, as 8 × the
// cell + the corner that the point is.
KERNEL void push_from_cells(Work work, LatticeConstants lattice, GLOBAL Clock* clock,
                            GLOBAL const LatticeCell* cells, GLOBAL const LatticeCellKind* kinds,
                            GLOBAL const uint* starts, GLOBAL const uint* around,
                            GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                            GLOBAL const Tag* tags, GLOBAL uint* marks, GLOBAL Vec4* forces) {
    FOR_EACH(i) {
        if (marks[i] == 0) continue;
        marks[i] = 0;
        Vec4 sum = zero4();
        for (uint k = starts[i]; k < starts[i + 1]; ++k) {
            const uint c = around[k] / 8;
            Vec3 places[8];
            Vec3 velocities[8];
            if (!place_corners(lattice, cells + c, positions, places)) continue;
            load_velocities(lattice, cells + c, motions, velocities);
            sum = add_cell_push(sum, lattice, kinds[c], places, velocities, around[k] % 8);
        }
        forces[i] = plus4(forces[i], vec4(xyz(sum), 0));
        const real added = lattice.step * sum.w / tags[i].mass;
        report_stiffening(clock, HARMLESS_STIFFENING * (square_root(1 + lattice.step * added) +
                                                        lattice.retardation * added));
    }
}
