// The triangles of walls and bodies, in a tree of boxes that rays are traced through. The tree's
// branching is fixed at the start, and its boxes are fitted again for each picture.

typedef struct {
    uint points[3];
    uint normals[3];  // Corners share one unless a crease parts them.
} Triangle;

// A triangle where it is now: a corner and two edges. One that is not drawn has no size.
typedef struct {
    Vec4 corner, first, second;
} Plate;

typedef struct PACKED_FOR_LOADS {
    Vec3 low;
    uint first;  // of a leaf's triangles, or of a branch's two nodes
    Vec3 high;
    uint count;  // of triangles; 0 in a branch
} Node;

#define DEEPEST_TREE 48

typedef struct {
    real distance;
    real u, v;  // along the two edges
    uint triangle;
} Hit;

KERNEL void pose_plates(Work work, View view, GLOBAL const Triangle* triangles,
                        GLOBAL const Vec4* places, GLOBAL const Tag* tags,
                        GLOBAL const Material* materials, GLOBAL Plate* plates) {
    FOR_EACH(i) {
        const Triangle triangle = triangles[i];
        const uint object = tags[triangle.points[0]].object;
        const Vec3 corner = xyz(places[triangle.points[0]]);
        const Vec3 first = minus(xyz(places[triangle.points[1]]), corner);
        const Vec3 second = minus(xyz(places[triangle.points[2]]), corner);
        bool drawn = object != NOTHING && tags[triangle.points[1]].object != NOTHING &&
                     tags[triangle.points[2]].object != NOTHING &&
                     materials[object].surface != NO_SURFACE;
        if (drawn && materials[object].surface == FAR_SIDES) {
            const Vec3 sight = blend3(view.forward, minus(corner, view.eye), view.spread);
            drawn = dot3(cross3(first, second), sight) < 0;
        }
        Plate plate = {zero4(), zero4(), zero4()};
        if (drawn) {
            plate.corner = vec4(corner, 1);
            plate.first = vec4(first, 0);
            plate.second = vec4(second, 0);
        }
        plates[i] = plate;
    }
}

// One level of the tree, once those below it are done.
KERNEL void fit_nodes(Work work, uint first, real slack, GLOBAL const Plate* plates,
                      GLOBAL Node* nodes) {
    FOR_EACH(item) {
        Node node = nodes[first + item];
        node.low = all3(FAR_AWAY);
        node.high = all3(-FAR_AWAY);
        for (uint k = node.first; k < node.first + node.count; ++k) {
            const Plate plate = plates[k];
            if (plate.corner.w == 0) continue;
            const Vec3 low = lesser3(lesser3(xyz(plate.first), xyz(plate.second)), all3(0));
            const Vec3 high = greater3(greater3(xyz(plate.first), xyz(plate.second)), all3(0));
            node.low = lesser3(minus(plus(xyz(plate.corner), low), all3(slack)), node.low);
            node.high = greater3(plus(plus(xyz(plate.corner), high), all3(slack)), node.high);
        }
        if (node.count == 0) {
            node.low = lesser3(nodes[node.first].low, nodes[node.first + 1].low);
            node.high = greater3(nodes[node.first].high, nodes[node.first + 1].high);
        }
        nodes[first + item] = node;
    }
}

// `fans` lists the triangles around each normal, from `starts`.
KERNEL void smooth_normals(Work work, GLOBAL const uint* starts, GLOBAL const uint* fans,
                           GLOBAL const Plate* plates, GLOBAL Vec4* normals) {
    FOR_EACH(i) {
        Vec3 sum = all3(0);
        for (uint k = starts[i]; k < starts[i + 1]; ++k)
            sum = plus(sum, cross3(xyz(plates[fans[k]].first), xyz(plates[fans[k]].second)));
        normals[i] = vec4(unit(sum), 0);
    }
}

// Möller and Trumbore's test, a hair too large, so that no ray slips between two triangles.
KERNEL_FUNCTION void meet_plate(Plate plate, uint triangle, Ray ray, Vec4 clip, Hit* hit) {
    const Vec3 p = cross3(ray.direction, xyz(plate.second));
    const real determinant = dot3(xyz(plate.first), p);
    if (determinant == 0) return;
    const Vec3 from = scale(minus(ray.origin, xyz(plate.corner)), 1 / determinant);
    const Vec3 q = cross3(from, xyz(plate.first));
    const Hit found = {dot3(xyz(plate.second), q), dot3(from, p), dot3(ray.direction, q), triangle};
    if (found.u > -1e-4F && found.v > -1e-4F && found.u + found.v < 1.0001F && found.distance > 0 &&
        found.distance < hit->distance && beyond_clip(clip, point_on(ray, found.distance)) <= 0)
        *hit = found;
}

// The nearest triangle within reach, or with `any` whichever comes first.
KERNEL_FUNCTION Hit trace(GLOBAL const Node* nodes, GLOBAL const Plate* plates, Vec4 clip, Ray ray,
                          real reach, bool any_one) {
    const Vec3 inverse = reciprocal(ray.direction);
    Hit hit = {reach, 0, 0, NOTHING};
    uint waiting[DEEPEST_TREE];
    int count = 0;
    for (uint index = 0;;) {
        const Node node = nodes[index];
        real from = 0;
        real to = hit.distance;
        if (node.low.x <= node.high.x &&
            cross_box(ray.origin, inverse, node.low, node.high, &from, &to)) {
            if (node.count == 0) {
                const Vec3 apart = minus(nodes[node.first + 1].low, nodes[node.first].low);
                const uint nearer = dot3(apart, ray.direction) < 0 ? 1 : 0;
                waiting[count++] = node.first + 1 - nearer;
                index = node.first + nearer;
                continue;
            }
            for (uint k = node.first; k < node.first + node.count; ++k)
                meet_plate(plates[k], k, ray, clip, &hit);
            if (any_one && hit.triangle != NOTHING) return hit;
        }
        if (count == 0) return hit;
        index = waiting[--count];
    }
}
