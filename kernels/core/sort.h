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

// Moves each particle to its sorted place. Those outside the grid drop out.
KERNEL void reorder(Work work, GLOBAL const uint* starts, GLOBAL const uint* members,
                    GLOBAL const uint* cells, GLOBAL const Position* positions,
                    GLOBAL const Vec4* motions, GLOBAL const Tag* tags, GLOBAL uint* sorted_cells,
                    GLOBAL Position* sorted_positions, GLOBAL Vec4* sorted_motions,
                    GLOBAL Tag* sorted_tags, GLOBAL uint* keys) {
    FOR_EACH(i) {
        const uint cell = cells[i];
        if (cell == NO_CELL) continue;
        const Position position = positions[i];
        const Vec4 motion = motions[i];
        const Tag tag = tags[i];
        const uint end = starts[cell + 1];
        uint place = starts[cell];
        for (uint k = place; k < end; ++k) {
            const uint other = members[k];
            const fixed_offset ahead = (fixed_offset)(position.x - positions[other].x);
            place += (uint)(ahead > 0);
            if (ahead == 0 && other != i) place += (uint)(tags[other].id < tag.id);
        }
        sorted_cells[place] = cell;
        sorted_positions[place] = position;
        sorted_motions[place] = motion;
        sorted_tags[place] = tag;
        keys[place] = key_of(position);
    }
}

// These two carry a further field of `width` reals through the sort. The first runs before it, and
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
        while (sorted_tags[place].id != tags[i].id) ++place;
        for (uint k = 0; k < width; ++k)
            values[(int64)place * width + k] = stashed[(int64)i * width + k];
    }
}
