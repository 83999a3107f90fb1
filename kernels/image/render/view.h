// The camera, depth images, and the little arithmetic that pictures need beyond the physics'.

#if defined(__OPENCL_VERSION__)
#define exponential exp
#define logarithm log
#define sine_of sin
#define cosine_of cos
#define add_count atomic_add
// A plain read beside atomics is defined on NVIDIA's GPUs alone.
#define peek_at(target) (NVIDIA ? *(target) : 0U)
#elif defined(__CUDACC__)
#define exponential __expf
#define logarithm __logf
#define sine_of __sinf
#define cosine_of __cosf
#define add_count atomicAdd
#define peek_at(target) (*(target))
#else
#define exponential __builtin_expf
#define logarithm __builtin_logf
#define sine_of __builtin_sinf
#define cosine_of __builtin_cosf
#define add_count add_int64
#define peek_at(target) __atomic_load_n(target, __ATOMIC_RELAXED)
#endif

#define NOTHING 0xffffffffU
#define FAR_AWAY 1e30F

KERNEL_FUNCTION real blend(real from, real to, real share) { return from + (to - from) * share; }
KERNEL_FUNCTION real fraction_of(real value) { return value - round_down(value); }
KERNEL_FUNCTION real length3(Vec3 a) { return square_root(dot3(a, a)); }
KERNEL_FUNCTION Vec3 all3(real value) { return vec3(value, value, value); }
KERNEL_FUNCTION Vec3 times(Vec3 a, Vec3 b) { return vec3(a.x * b.x, a.y * b.y, a.z * b.z); }

KERNEL_FUNCTION Vec3 blend3(Vec3 from, Vec3 to, real share) {
    return plus_scaled(from, minus(to, from), share);
}

KERNEL_FUNCTION Vec3 lesser3(Vec3 a, Vec3 b) {
    return vec3(lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z));
}

KERNEL_FUNCTION Vec3 greater3(Vec3 a, Vec3 b) {
    return vec3(greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z));
}

// From 0 to 1 with no kink, as the value goes from one edge to the other.
KERNEL_FUNCTION real ease(real from, real to, real value) {
    const real share = saturate((value - from) / (to - from));
    return share * share * (3 - 2 * share);
}

// The whole part of any real, held within these ends.
KERNEL_FUNCTION int whole_within(real value, int least, int most) {
    return (int)round_down(lesser(greater(value, (real)least), (real)most));
}

// Lengths are in metres from the middle of the scene, and a depth is along `forward`.
typedef struct {
    Vec3 eye, right, up, forward;
    real focal;               // pixels a metre, at a depth of one
    real spread;              // 1 in perspective, and 0 if the rays are parallel
    real centre_x, centre_y;  // pixels from the top left corner to the axis
    real nearest;             // depth
    int width, height;
    Vec4 clip;  // What has dot(xyz, point) > w is cut away.
} View;

typedef struct {
    Vec3 origin, direction;
} Ray;

KERNEL_FUNCTION Vec3 point_on(Ray ray, real along) {
    return plus_scaled(ray.origin, ray.direction, along);
}

KERNEL_FUNCTION real beyond_clip(Vec4 clip, Vec3 point) { return dot3(xyz(clip), point) - clip.w; }

KERNEL_FUNCTION real pixels_per_metre(View view, real depth) {
    return view.focal / blend(1, depth, view.spread);
}

// Rightwards, downwards and in depth.
KERNEL_FUNCTION Vec3 seen_from(View view, Vec3 point) {
    const Vec3 offset = minus(point, view.eye);
    return vec3(dot3(offset, view.right), -dot3(offset, view.up), dot3(offset, view.forward));
}

// The middle of pixel (0, 0) is at (0, 0).
KERNEL_FUNCTION Vec3 on_screen(View view, Vec3 seen) {
    const real zoom = pixels_per_metre(view, seen.z);
    return vec3(view.centre_x - 0.5F + seen.x * zoom, view.centre_y - 0.5F + seen.y * zoom, seen.z);
}

// Its direction gains one of depth, so it is not a unit vector.
KERNEL_FUNCTION Ray ray_through(View view, real x, real y) {
    const Vec3 aside = plus_scaled(scale(view.right, (x + 0.5F - view.centre_x) / view.focal),
                                   view.up, (view.centre_y - 0.5F - y) / view.focal);
    const Ray ray = {plus_scaled(view.eye, aside, 1 - view.spread),
                     plus_scaled(view.forward, aside, view.spread)};
    return ray;
}

// A depth image holds keys, which grow as things come nearer. A cleared one is far beyond FAR_AWAY.
KERNEL_FUNCTION uint key_at_depth(real depth) { return 0x7e000000U - float_bits(depth); }
KERNEL_FUNCTION real depth_of_key(uint key) { return bits_float(0x7e000000U - key); }
