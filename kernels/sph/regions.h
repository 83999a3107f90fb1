// Finds where unlike fluids may meet. Most of a mixture is far from any interface, and takes the
// shorter laws of one fluid there.
//
// A region is a block of cells that is at least a search radius across. The last along each axis
// also takes the cells that are left over.

typedef struct {
    int x, y, z;
} Region;

KERNEL_FUNCTION int cells_of_region(Axis axis) { return axis.reach > 0 ? axis.reach : 1; }

KERNEL_FUNCTION int regions_on(Axis axis) {
    return axis.cells > cells_of_region(axis) ? axis.cells / cells_of_region(axis) : 1;
}

KERNEL_FUNCTION Region count_regions(Grid grid) {
    const Region count = {regions_on(grid.x), regions_on(grid.y), regions_on(grid.z)};
    return count;
}

KERNEL_FUNCTION uint region_along(Axis axis, int cell) {
    const int region = cell / cells_of_region(axis);
    return (uint)(region < regions_on(axis) ? region : regions_on(axis) - 1);
}

// For each region, one more than the highest object in it, and the complement of the lowest. Both
// are 0 if it is empty, and grow as particles are noted.
typedef struct __attribute__((aligned(8))) {
    uint highest, lowest;
} RegionObjects;

// Writes each particle's region, and notes its object there. A particle whose predecessor has the
// same cell and object leaves that to its predecessor.
KERNEL void note_fluids(Work work, Grid grid, GLOBAL const uint* starts, GLOBAL const uint* cells,
                        GLOBAL const Tag* tags, GLOBAL uint* regions,
                        GLOBAL RegionObjects* objects) {
    const Region count = count_regions(grid);
    const Position nowhere = {0, 0, 0, 0};
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Locus locus = locate(grid, nowhere, cells[i]);
        const uint row =
            region_along(grid.z, locus.z) * (uint)count.y + region_along(grid.y, locus.y);
        const uint region = row * (uint)count.x + region_along(grid.x, locus.x);
        regions[i] = region;
        const uint object = fluid_index(tags[i]);
        if (i > 0 && cells[i - 1] == cells[i] && fluid_index(tags[i - 1]) == object) continue;
        raise_to(&objects[region].highest, object + 1);
        raise_to(&objects[region].lowest, ~object);
    }
}

// The region beside another along an axis, or that one itself at an end.
KERNEL_FUNCTION int region_beside(Axis axis, int region, int away, int count) {
    if ((uint)(region + away) < (uint)count) return region + away;
    return axis.periodic ? region + away - away * count : region;
}

// Flags each region that has particles, if it and the 26 around it hold more than one object.
KERNEL void mark_mixed_regions(Work work, Grid grid, GLOBAL const RegionObjects* objects,
                               GLOBAL uchar* mixed) {
    const Region count = count_regions(grid);
    FOR_EACH(region) {
        const RegionObjects own = objects[region];
        if (own.highest == 0) continue;
        const int row = (int)region / count.x;
        uint unlike = (uint)(own.highest - 1 != ~own.lowest);
        for (int z = -1; z <= 1; ++z) {
            for (int y = -1; y <= 1; ++y) {
                const int beside = region_beside(grid.z, row / count.y, z, count.z) * count.y +
                                   region_beside(grid.y, row % count.y, y, count.y);
                for (int x = -1; x <= 1; ++x) {
                    const RegionObjects other =
                        objects[beside * count.x +
                                region_beside(grid.x, (int)region % count.x, x, count.x)];
                    unlike |=
                        (uint)(other.highest > own.highest) | (uint)(other.lowest > own.lowest);
                }
            }
        }
        mixed[region] = (uchar)unlike;
    }
}
