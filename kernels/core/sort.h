// The counting sort by cell. Within a cell particles are ordered by x, and then by id. So a whole
// row is in order of x, and every gathered sum depends on the state alone, not on which thread came
// first.

// Counts each cell's particles, and gives each particle its order of arrival there.
KERNEL void count_cells(Work work, GLOBAL const uint* cells, GLOBAL uint* counts,
                        GLOBAL uint* arrivals) {
    FOR_EACH(i) {
        if (cells[i] != NO_CELL) arrivals[i] = fetch_increment(counts + cells[i]);
    }
}

KERNEL void list_cell_members(Work work, GLOBAL const uint* cells, GLOBAL const uint* starts,
                              GLOBAL const uint* arrivals, GLOBAL uint* members) {
    FOR_EACH(i) {
        if (cells[i] != NO_CELL) members[starts[cells[i]] + arrivals[i]] = i;
    }
}

// Up to two fields of one real each ride along with the particles, and so need no kernels of their
// own. `riders` says how many do. kick_and_drift puts their values in the stashes.
#define REORDER_PARAMETERS                                                                         \
    GLOBAL const uint *cells, GLOBAL const Position *positions, GLOBAL const Vec4 *motions,        \
        GLOBAL const Tag *tags, GLOBAL uint *sorted_cells, GLOBAL Position *sorted_positions,      \
        GLOBAL Vec4 *sorted_motions, GLOBAL Tag *sorted_tags, GLOBAL uint *keys, uint riders,      \
        GLOBAL const real *first_stash, GLOBAL const real *second_stash, GLOBAL real *first_field, \
        GLOBAL real *second_field

#define REORDER_ARGUMENTS                                                                         \
    cells, positions, motions, tags, sorted_cells, sorted_positions, sorted_motions, sorted_tags, \
        keys, riders, first_stash, second_stash, first_field, second_field

// Moves particle i to its sorted place. The members of its cell are those from `begin` to `end`.
KERNEL_FUNCTION void move_to_place(REORDER_PARAMETERS, GLOBAL const uint* members, uint begin,
                                   uint end, uint i) {
    const uint cell = cells[i];
    const Position position = positions[i];
    const Vec4 motion = motions[i];
    const Tag tag = tags[i];
    const real first = riders > 0 ? first_stash[i] : 0;
    const real second = riders > 1 ? second_stash[i] : 0;
    uint place = begin;
    for (uint k = begin; k < end; ++k) {
        const uint other = members[k];
        const fixed_offset ahead = (fixed_offset)(position.x - positions[other].x);
        place += (uint)(ahead > 0);
        if (ahead == 0 && other != i) place += (uint)(whole_id(tags[other]) < whole_id(tag));
    }
    sorted_cells[place] = cell;
    sorted_positions[place] = position;
    sorted_motions[place] = motion;
    sorted_tags[place] = tag;
    keys[place] = key_of(position);
    if (riders > 0) first_field[place] = first;
    if (riders > 1) second_field[place] = second;
}

// Moves each particle to its sorted place. Those outside the grid drop out.
KERNEL void reorder(Work work, GLOBAL const uint* starts, GLOBAL const uint* members,
                    REORDER_PARAMETERS) {
    FOR_EACH(i) {
        const uint cell = cells[i];
        if (cell != NO_CELL)
            move_to_place(REORDER_ARGUMENTS, members, starts[cell], starts[cell + 1], i);
    }
}

// These two carry any other field of `width` reals through the sort. The first runs before it, and
// gives `initial` to the slots past the last particle, where inlets put new ones.
KERNEL void stash_field(Work work, uint cell_count, GLOBAL const uint* starts, uint width,
                        real initial, GLOBAL const real* values, GLOBAL real* stashed) {
    const uint live = starts[cell_count];
    FOR_EACH(i) {
        for (int64 k = (int64)i * width; k < (int64)(i + 1) * width; ++k)
            stashed[k] = i < live ? values[k] : initial;
    }
}

// Each particle finds its sorted place by its id, among the few in its cell.
KERNEL void place_field(Work work, GLOBAL const uint* starts, GLOBAL const uint* cells,
                        GLOBAL const Tag* tags, GLOBAL const Tag* sorted_tags, uint width,
                        GLOBAL const real* stashed, GLOBAL real* values) {
    FOR_EACH(i) {
        if (cells[i] == NO_CELL) continue;
        uint place = starts[cells[i]];
        while (whole_id(sorted_tags[place]) != whole_id(tags[i])) ++place;
        for (uint k = 0; k < width; ++k)
            values[(int64)place * width + k] = stashed[(int64)i * width + k];
    }
}
