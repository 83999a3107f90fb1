// The points that are drawn, and the ranges of their fields.
//
// A point has a place, whose w is its pressure; a motion, whose w is its density; and a tag, whose
// object is NOTHING if it is absent. The vertices of walls, rigid bodies and skins have no mass.

// In the order of the host's Field.
#define FIELD_SPEED 1
#define FIELD_VX 2
#define FIELD_X 5
#define FIELD_PRESSURE 8
#define FIELD_DENSITY 9
#define FIELD_MASS 10
#define FIELD_ID 11  // The host gives the values of any later field.

// How an object or a wall is drawn.
typedef struct {
    Vec3 colour;         // linear
    real gloss;          // from 0 to 1
    real sphere_radius;  // m; 0 if its points are not spheres, and negative if they are liquid
    real rod_radius;     // of its springs or edges, m; 0 if they are not drawn
    int surface;         // one of the three below
    int by_field;        // whether the field gives its colour
} Material;

#define NO_SURFACE 0
#define WHOLE_SURFACE 1
#define FAR_SIDES 2  // of a container, so that they do not hide what it holds

// A spring, or an edge of a wall.
typedef struct {
    uint a, b;
    real rest_length;  // m, or one of the two below
} Rod;

#define EDGE_ROD (-1.0F)
#define BROKEN_ROD (-2.0F)

// A vertex at a + x (b - a) + y (c - a) + z (b - a) × (c - a), which follows any rigid motion.
typedef struct {
    Vec3 at;
    uint a, b, c;
    uint object;
} Carried;

// A vertex of a skin, at a weighted sum of points. The first has the greatest weight.
typedef struct {
    uint points[8];
    real weights[8];
} Skinned;

// Item k of a survey takes `run` points from k × run, and then again every `leap` points.
typedef struct {
    uint count, run, leap;
} Portions;

typedef struct {
    Vec3 low, high;
    real least, most;
    real first, sum, squares;  // The sums are of differences from the first value.
    uint count;
} Tally;

// `middle` is the cell that holds the middle of the scene, and `inside` the metres on from it.
KERNEL_FUNCTION Vec3 from_middle(Grid grid, Home middle, Vec3 inside, Home home,
                                 Position position) {
    return minus(scale(units_from(grid, middle, home, position), 1 / grid.units_per_metre), inside);
}

KERNEL void fetch_fluid(Work work, Grid grid, Home middle, Vec3 inside, uint first,
                        real bulk_modulus, GLOBAL const real* rest_densities,
                        GLOBAL const uint* starts, GLOBAL const uint* cells,
                        GLOBAL const Position* positions, GLOBAL const Vec4* fluid_motions,
                        GLOBAL const Tag* fluid_tags, GLOBAL Vec4* places, GLOBAL Vec4* motions,
                        GLOBAL Tag* tags) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) {
            tags[first + i].object = NOTHING;
            continue;
        }
        const Locus locus = locate(grid, positions[i], cells[i]);
        const Home home = {locus.x, locus.y, locus.z, 0};
        const Vec4 motion = fluid_motions[i];
        Tag tag = fluid_tags[i];
        tag.object = fluid_index(tag);
        const real c = motion.w;
        // Tait's equation, multiplied out so that a small compression keeps its digits.
        const real strain = c * (1 + c * (3 + c * (5 + c * (5 + c * (3 + c * (1 + c / 7))))));
        places[first + i] =
            vec4(from_middle(grid, middle, inside, home, locus.position), bulk_modulus * strain);
        motions[first + i] = vec4(xyz(motion), rest_densities[tag.object] * (1 + c));
        tags[first + i] = tag;
    }
}

KERNEL void fetch_solids(Work work, Grid grid, Home middle, Vec3 inside, GLOBAL const Home* homes,
                         GLOBAL const Position* positions, GLOBAL const Vec4* solid_motions,
                         GLOBAL const Tag* solid_tags, GLOBAL Vec4* places, GLOBAL Vec4* motions,
                         GLOBAL Tag* tags) {
    FOR_EACH(i) {
        const Position position = positions[i];
        Tag tag = solid_tags[i];
        if (position.w == 0) tag.object = NOTHING;
        places[i] = vec4(from_middle(grid, middle, inside, homes[i], position), 0);
        motions[i] = vec4(xyz(solid_motions[i]), 0);
        tags[i] = tag;
    }
}

KERNEL void carry_vertices(Work work, uint first, GLOBAL const Carried* vertices,
                           GLOBAL Vec4* places, GLOBAL Vec4* motions, GLOBAL Tag* tags) {
    FOR_EACH(i) {
        const Carried vertex = vertices[i];
        const Vec3 at = vertex.at;
        const Vec3 a = xyz(places[vertex.a]);
        const Vec3 b = minus(xyz(places[vertex.b]), a);
        const Vec3 c = minus(xyz(places[vertex.c]), a);
        const Vec3 a_rate = xyz(motions[vertex.a]);
        const Vec3 b_rate = minus(xyz(motions[vertex.b]), a_rate);
        const Vec3 c_rate = minus(xyz(motions[vertex.c]), a_rate);
        const Vec3 in_plane = plus_scaled(plus_scaled(a, b, at.x), c, at.y);
        const Vec3 rate = plus_scaled(plus_scaled(a_rate, b_rate, at.x), c_rate, at.y);
        const Vec3 turning = plus(cross3(b_rate, c), cross3(b, c_rate));
        Tag tag = {0, tags[vertex.a].id, vertex.object};
        if (tags[vertex.a].object == NOTHING || tags[vertex.b].object == NOTHING ||
            tags[vertex.c].object == NOTHING)
            tag.object = NOTHING;
        places[first + i] = vec4(plus_scaled(in_plane, cross3(b, c), at.z), 0);
        motions[first + i] = vec4(plus_scaled(rate, turning, at.z), 0);
        tags[first + i] = tag;
    }
}

// The sums are of differences from the first point, so that rounded weights do not shift the skin.
KERNEL void skin_vertices(Work work, uint first, GLOBAL const Skinned* vertices,
                          GLOBAL Vec4* places, GLOBAL Vec4* motions, GLOBAL Tag* tags) {
    FOR_EACH(i) {
        const uint nearest = vertices[i].points[0];
        const Vec3 place = xyz(places[nearest]);
        const Vec3 motion = xyz(motions[nearest]);
        Vec3 offset = all3(0);
        Vec3 rate = all3(0);
        Tag tag = tags[nearest];
        tag.mass = 0;
        for (int k = 1; k < 8; ++k) {
            const uint point = vertices[i].points[k];
            offset = plus_scaled(offset, minus(xyz(places[point]), place), vertices[i].weights[k]);
            rate = plus_scaled(rate, minus(xyz(motions[point]), motion), vertices[i].weights[k]);
            if (tags[point].object == NOTHING) tag.object = NOTHING;
        }
        places[first + i] = vec4(plus(place, offset), 0);
        motions[first + i] = vec4(plus(motion, rate), 0);
        tags[first + i] = tag;
    }
}

// For a field that only particles have. Negative weights are left out, so it never overshoots.
KERNEL void skin_values(Work work, uint first, GLOBAL const Skinned* vertices,
                        GLOBAL real* values) {
    FOR_EACH(i) {
        real sum = 0;
        real total = 0;
        for (int k = 0; k < 8; ++k) {
            const real weight = greater(vertices[i].weights[k], 0.0F);
            sum += weight * values[vertices[i].points[k]];
            total += weight;
        }
        values[first + i] = sum / total;
    }
}

KERNEL_FUNCTION real component_of(Vec4 vector, int axis) {
    return axis == 0 ? vector.x : (axis == 1 ? vector.y : vector.z);
}

KERNEL_FUNCTION real value_of(int field, Vec4 place, Vec4 motion, Tag tag) {
    if (field <= FIELD_SPEED) return length3(xyz(motion));
    if (field < FIELD_X) return component_of(motion, field - FIELD_VX);
    if (field < FIELD_PRESSURE) return component_of(place, field - FIELD_X);
    if (field == FIELD_PRESSURE) return place.w;
    if (field == FIELD_DENSITY) return motion.w;
    return field == FIELD_MASS ? tag.mass : (real)tag.id;
}

KERNEL_FUNCTION real strain_of(Rod rod, Vec3 a, Vec3 b) {
    return rod.rest_length > 0 ? length3(minus(b, a)) / rod.rest_length - 1 : 0;
}

KERNEL_FUNCTION Tally empty_tally(void) {
    const Tally tally = {all3(FAR_AWAY), all3(-FAR_AWAY), FAR_AWAY, -FAR_AWAY, 0, 0, 0, 0};
    return tally;
}

KERNEL_FUNCTION void count_in(Tally* tally, real value) {
    if (tally->count++ == 0) tally->first = value;
    tally->least = lesser(value, tally->least);
    tally->most = greater(value, tally->most);
    tally->sum += value - tally->first;
    tally->squares += (value - tally->first) * (value - tally->first);
}

#define FOR_EACH_IN_PORTION(i, portions, item)                                                     \
    for (uint start = (item) * (portions).run; start < (portions).count; start += (portions).leap) \
        for (uint i = start; (i) < start + (portions).run && (i) < (portions).count; ++(i))

KERNEL void survey_points(Work work, Portions portions, int field, GLOBAL const Vec4* places,
                          GLOBAL const Vec4* motions, GLOBAL const Tag* tags,
                          GLOBAL const Material* materials, GLOBAL real* values,
                          GLOBAL Tally* tallies) {
    FOR_EACH(item) {
        Tally tally = empty_tally();
        FOR_EACH_IN_PORTION(i, portions, item) {
            const Tag tag = tags[i];
            if (tag.object == NOTHING) continue;
            const Vec4 place = places[i];
            const real value =
                field > FIELD_ID ? values[i] : value_of(field, place, motions[i], tag);
            values[i] = value;
            if (tag.mass == 0) continue;
            tally.low = lesser3(xyz(place), tally.low);
            tally.high = greater3(xyz(place), tally.high);
            if (materials[tag.object].by_field) count_in(&tally, value);
        }
        tallies[item] = tally;
    }
}

// 0 if it is not drawn.
KERNEL_FUNCTION real radius_of(Rod rod, GLOBAL const Tag* tags, GLOBAL const Material* materials) {
    const uint object = tags[rod.a].object;
    if (rod.rest_length == BROKEN_ROD || object == NOTHING || tags[rod.b].object == NOTHING)
        return 0;
    return materials[object].rod_radius;
}

KERNEL void survey_springs(Work work, Portions portions, GLOBAL const Rod* rods,
                           GLOBAL const Vec4* places, GLOBAL const Tag* tags,
                           GLOBAL const Material* materials, GLOBAL Tally* tallies) {
    FOR_EACH(item) {
        Tally tally = empty_tally();
        FOR_EACH_IN_PORTION(i, portions, item) {
            const Rod rod = rods[i];
            if (rod.rest_length >= 0 && radius_of(rod, tags, materials) > 0)
                count_in(&tally, strain_of(rod, xyz(places[rod.a]), xyz(places[rod.b])));
        }
        tallies[item] = tally;
    }
}
