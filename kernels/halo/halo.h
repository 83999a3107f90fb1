// Chooses and packs the particles that pass between ranks. They know cells and 32-bit words alone,
// so one program serves both precisions. docs/clusters.md describes the exchanges.

#define NO_CELL 0xffffffffU

typedef struct {
    uint begin, end;
} Work;

// How a rank numbers its cells. A column is a layer of cells across the slabs' axis.
typedef struct {
    uint stride;   // from a cell to the next along that axis
    uint columns;  // in the rank's window
    uint first;    // the whole grid's number for the first of them
} Numbering;

// Columns of the whole grid, which may wrap around a periodic axis of so many.
typedef struct {
    uint first, width, period;
} Columns;

KERNEL_FUNCTION uint column_of(Numbering own, uint cell) {
    return own.first + (own.stride == 1 ? cell : cell / own.stride) % own.columns;
}

KERNEL_FUNCTION bool is_among(Columns columns, uint column) {
    const uint at = column - columns.first;
    return (at < columns.period ? at : at + columns.period) < columns.width;
}

// A neighbour, and the columns whose particles it is to have. With no columns there is none.
typedef struct {
    Numbering numbering;
    Columns wanted;
} Importer;

// A cell of this rank, as a neighbour numbers it.
KERNEL_FUNCTION uint cell_there(Numbering own, Numbering there, uint cell, uint column) {
    const uint beyond = (own.stride == 1 ? cell : cell / own.stride) / own.columns;
    return (beyond * there.columns + column - there.first) * own.stride +
           (own.stride == 1 ? 0 : cell % own.stride);
}

// Lists the particles that each neighbour is to have, with their cells as it numbers them, and
// drops those that lie beyond the columns that are `kept`. `counts` gets the lengths of the two
// lists, and then the number of particles that lie outside the columns which they `may_reach`.
//
// Each item takes a `run` of the particles, and reserves their places at once. A CPU's threads
// would otherwise spend most of the time on passing the counts between their caches.
KERNEL void list_exports(Work work, uint run, uint particles, Numbering own, Importer lower,
                         Importer upper, Columns kept, Columns may_reach, GLOBAL uint* cells,
                         GLOBAL uint* counts, GLOBAL uint* lower_list, GLOBAL uint* lower_cells,
                         GLOBAL uint* upper_list, GLOBAL uint* upper_cells) {
    FOR_EACH(k) {
        const uint first = k * run;
        const uint end = first + run < particles ? first + run : particles;
        uint down = 0, up = 0, dropped = 0;
        for (uint i = first; i < end; ++i) {
            if (cells[i] == NO_CELL) continue;
            const uint column = column_of(own, cells[i]);
            down += (uint)is_among(lower.wanted, column);
            up += (uint)is_among(upper.wanted, column);
            dropped += (uint)!is_among(kept, column);
        }
        if (down + up + dropped == 0) continue;
        if (down > 0) down = fetch_add(counts, down);
        if (up > 0) up = fetch_add(counts + 1, up);
        for (uint i = first; i < end; ++i) {
            const uint cell = cells[i];
            if (cell == NO_CELL) continue;
            const uint column = column_of(own, cell);
            if (is_among(lower.wanted, column)) {
                lower_list[down] = i;
                lower_cells[down++] = cell_there(own, lower.numbering, cell, column);
            }
            if (is_among(upper.wanted, column)) {
                upper_list[up] = i;
                upper_cells[up++] = cell_there(own, upper.numbering, cell, column);
            }
            if (is_among(kept, column)) continue;
            cells[i] = NO_CELL;
            if (!is_among(may_reach, column)) fetch_increment(counts + 2);
        }
    }
}

KERNEL void drop_beyond(Work work, Numbering own, Columns kept, GLOBAL uint* cells) {
    FOR_EACH(i) {
        if (cells[i] != NO_CELL && !is_among(kept, column_of(own, cells[i]))) cells[i] = NO_CELL;
    }
}

// Some adjacent columns, as runs of consecutive cells. Run k starts at the cell
// `first + k / runs_in_plane * plane + k % runs_in_plane * row`.
typedef struct {
    uint first, length;
    uint runs_in_plane, row, plane;
    uint first_run;  // among the runs of all strips
} Strip;

KERNEL_FUNCTION uint start_of_run(Strip strip, uint k) {
    return strip.first + k / strip.runs_in_plane * strip.plane +
           k % strip.runs_in_plane * strip.row;
}

// These two list the sorted particles of a strip in order, and a prefix sum comes between them.
KERNEL void measure_strip(Work work, Strip strip, GLOBAL const uint* starts, GLOBAL uint* counts) {
    FOR_EACH(k) {
        const uint cell = start_of_run(strip, k);
        counts[strip.first_run + k] = starts[cell + strip.length] - starts[cell];
    }
}

KERNEL void list_strip(Work work, Strip strip, GLOBAL const uint* starts, GLOBAL const uint* places,
                       GLOBAL uint* list) {
    FOR_EACH(k) {
        const uint cell = start_of_run(strip, k);
        uint place = places[strip.first_run + k];
        for (uint i = starts[cell]; i < starts[cell + strip.length]; ++i) list[place++] = i;
    }
}

// Item k counts the particles in one column of one plane of cells along z. Its cells are `runs`
// runs of so many, each `row` further on.
KERNEL void count_in_columns(Work work, uint columns_in_plane, uint length, uint runs, uint row,
                             GLOBAL const uint* starts, GLOBAL uint* counts) {
    FOR_EACH(k) {
        uint cell =
            (k / columns_in_plane * columns_in_plane * runs + k % columns_in_plane) * length;
        uint count = 0;
        for (uint run = 0; run < runs; ++run, cell += row)
            count += starts[cell + length] - starts[cell];
        counts[k] = count;
    }
}

// Some words of each particle's record, and where they lie in a message.
typedef struct {
    uint record_words, first_word, words;
    uint listed;  // 1: the particles are the list's from `first` on. 0: `first` and those after it.
    uint first;
    uint packed_at, packed_words;  // the place of the first word, and a particle's words in all
} Packing;

KERNEL_FUNCTION size_t record_at(Packing packing, GLOBAL const uint* list, uint k) {
    const uint i = packing.listed ? list[packing.first + k] : packing.first + k;
    return (size_t)i * packing.record_words + packing.first_word;
}

// Four words are read before any is written, so that they can move as one vector.
KERNEL_FUNCTION void copy_words(GLOBAL uint* to, GLOBAL const uint* from, uint count) {
    for (; count >= 4; count -= 4, to += 4, from += 4) {
        const uint a = from[0], b = from[1], c = from[2], d = from[3];
        to[0] = a;
        to[1] = b;
        to[2] = c;
        to[3] = d;
    }
    if (count > 0) to[0] = from[0];
    if (count > 1) to[1] = from[1];
    if (count > 2) to[2] = from[2];
}

KERNEL void pack_words(Work work, Packing packing, GLOBAL const uint* list,
                       GLOBAL const uint* records, GLOBAL uint* message) {
    FOR_EACH(k) {
        copy_words(message + packing.packed_at + (size_t)k * packing.packed_words,
                   records + record_at(packing, list, k), packing.words);
    }
}

KERNEL void unpack_words(Work work, Packing packing, GLOBAL const uint* list,
                         GLOBAL const uint* message, GLOBAL uint* records) {
    FOR_EACH(k) {
        copy_words(records + record_at(packing, list, k),
                   message + packing.packed_at + (size_t)k * packing.packed_words, packing.words);
    }
}
