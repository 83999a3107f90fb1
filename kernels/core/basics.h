// Vectors and the records of the particle store.

#define REAL(value) ((real)(value))

// Records that neighbours read are aligned so that a GPU fetches each with one 16-byte load.
#define PACKED_FOR_LOADS __attribute__((aligned(16)))

// Marks a parameter that only some of a kernel's specialisations read.
#define FOR_SPECIALISATIONS __attribute__((unused))

// The items of a launch: every kernel's first argument, which FOR_EACH walks.
typedef struct {
    uint begin, end;
} Work;

typedef struct {
    real x, y, z;
} Vec3;

// A vector and a fourth number that travels with it.
typedef struct PACKED_FOR_LOADS {
    real x, y, z, w;
} Vec4;

// Coordinates count fixed-point units from the grid's corner and wrap around; the particle's cell
// supplies the high bits. The difference between two neighbours is therefore exact anywhere in any
// domain.
typedef struct PACKED_FOR_LOADS {
    fixed_point x, y, z;
    real w;  // One number that a solver hands to the neighbours along with the position.
} Position;

// What stays the same through a particle's life. For fluid, the upper half of `object` has the bits
// of the id beyond the first 32, so read those two through the functions below.
typedef struct {
    real mass;  // kg
    uint id;
    uint object;
} Tag;

#define FLUID_BITS 16

KERNEL_FUNCTION Tag fluid_tag(real mass, int64 id, uint fluid) {
    const Tag tag = {mass, (uint)id, fluid | (uint)(id >> 32) << FLUID_BITS};
    return tag;
}

KERNEL_FUNCTION uint fluid_index(Tag tag) { return tag.object & ((1U << FLUID_BITS) - 1); }

KERNEL_FUNCTION int64 whole_id(Tag tag) { return (int64)(tag.object >> FLUID_BITS) << 32 | tag.id; }

KERNEL_FUNCTION Vec3 vec3(real x, real y, real z) {
    const Vec3 result = {x, y, z};
    return result;
}

KERNEL_FUNCTION Vec4 vec4(Vec3 vector, real w) {
    const Vec4 result = {vector.x, vector.y, vector.z, w};
    return result;
}

KERNEL_FUNCTION Vec3 xyz(Vec4 a) { return vec3(a.x, a.y, a.z); }
KERNEL_FUNCTION Vec3 plus(Vec3 a, Vec3 b) { return vec3(a.x + b.x, a.y + b.y, a.z + b.z); }
KERNEL_FUNCTION Vec3 minus(Vec3 a, Vec3 b) { return vec3(a.x - b.x, a.y - b.y, a.z - b.z); }
KERNEL_FUNCTION Vec3 scale(Vec3 a, real by) { return vec3(a.x * by, a.y * by, a.z * by); }
KERNEL_FUNCTION real dot3(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

KERNEL_FUNCTION Vec3 plus_scaled(Vec3 a, Vec3 b, real by) {
    return vec3(a.x + b.x * by, a.y + b.y * by, a.z + b.z * by);
}

KERNEL_FUNCTION Vec3 cross3(Vec3 a, Vec3 b) {
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// Zero stays zero.
KERNEL_FUNCTION Vec3 unit(Vec3 a) {
    return scale(a, inverse_root(greater(dot3(a, a), REAL(1e-36))));
}

// The part of a vector that is not along a unit vector.
KERNEL_FUNCTION Vec3 across(Vec3 a, Vec3 direction) {
    return plus_scaled(a, direction, -dot3(a, direction));
}

KERNEL_FUNCTION Vec4 plus4(Vec4 a, Vec4 b) { return vec4(plus(xyz(a), xyz(b)), a.w + b.w); }
KERNEL_FUNCTION Vec4 zero4(void) { return vec4(vec3(0, 0, 0), 0); }
