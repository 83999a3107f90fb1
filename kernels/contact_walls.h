// Contact between solids and walls. The grid says which walls are near, and the law then uses their
// true faces, so a flat wall has no bumps to catch on.

#define WALL_FLAT 0U
#define WALL_OPEN 1U  // a container's missing face
#define WALL_ROUND 2U

typedef struct {
    Spot anchor;     // on the plane, or the centre; its label is the kind, and its w the radius
    Vec4 direction;  // outwards, or along a cylinder's axis; zero for a ball
} WallFace;

typedef struct {
    Vec4 belt;   // the surface's velocity; w: its friction
    Spot pivot;  // where its track's origin is at the start
    // A mesh has no faces, but samples of the distance from it, with x fastest.
    Spot field_corner;  // w: the step between them, or 0 if there are none
    Home field_counts;  // its label: the index of the first
    uint first_face, end_face;
    int container;
    uint track;  // or NO_TRACK
} ContactWall;

// The pushes of all walls on a point, for each kilogram.
typedef struct {
    Vec3 push;
    Vec3 belt;   // the walls' velocities, weighted by the friction that each allows
    real limit;  // of friction
} WallPushes;

// The way out through a face, and in w the distance beyond it.
KERNEL_FUNCTION Vec4 face_seen_from(ContactConstants contact, WallFace face, Spot spot) {
    const Vec3 offset = spot_to(contact, face.anchor, spot);
    const Vec3 direction = xyz(face.direction);
    if (face.anchor.cell.label != WALL_ROUND) return vec4(direction, dot3(offset, direction));
    const Vec3 radial = across(offset, direction);
    const real distance = square_root(dot3(radial, radial));
    return vec4(scale(radial, 1 / greater(distance, REAL(1e-30))), distance - face.anchor.inside.w);
}

// `exit` is the wall's normal, and in w how far the point is clear of it.
KERNEL_FUNCTION void add_wall_contact(WallPushes* sum, ContactConstants contact, ContactWall wall,
                                      Surface surface, Vec4 exit, Vec3 velocity) {
    if (exit.w >= surface.margin) return;
    const real push = contact_push(contact, surface.margin - exit.w, dot3(velocity, xyz(exit)));
    const real limit = push * greater(surface.friction, wall.belt.w);
    sum->push = plus_scaled(sum->push, xyz(exit), push);
    sum->belt = plus_scaled(sum->belt, across(xyz(wall.belt), xyz(exit)), limit);
    sum->limit += limit;
}

// The gradient and the value of the trilinear interpolant. Beyond the samples, nothing is near.
KERNEL_FUNCTION Vec4 exit_by_field(ContactConstants contact, ContactWall wall,
                                   GLOBAL const float* distances, Spot spot) {
    const Vec3 at =
        scale(spot_to(contact, wall.field_corner, spot), 1 / wall.field_corner.inside.w);
    const Vec3 low = vec3(round_down(at.x), contact.flat ? 0 : round_down(at.y), round_down(at.z));
    const Home counts = wall.field_counts;
    if (!(low.x >= 0 && low.y >= 0 && low.z >= 0 && low.x < (real)(counts.x - 1) &&
          low.z < (real)(counts.z - 1) && (contact.flat || low.y < (real)(counts.y - 1))))
        return vec4(vec3(0, 0, 0), REAL(1e30));
    const Vec3 high = minus(at, low);
    Vec4 sum = zero4();
    for (int corner = 0; corner < 8; ++corner) {
        const int x = corner & 1;
        const int y = corner >> 1 & 1;
        const int z = corner >> 2;
        if (y && contact.flat) continue;
        const real value =
            (real)distances[counts.label +
                            (uint)((((int)low.z + z) * counts.y + (int)low.y + y) * counts.x +
                                   (int)low.x + x)];
        const Vec3 share =
            vec3(x ? high.x : 1 - high.x, y ? high.y : 1 - high.y, z ? high.z : 1 - high.z);
        const Vec3 slope = vec3((real)(2 * x - 1) * share.y * share.z,
                                contact.flat ? 0 : (real)(2 * y - 1) * share.x * share.z,
                                (real)(2 * z - 1) * share.x * share.y);
        sum =
            vec4(plus_scaled(xyz(sum), slope, value), sum.w + value * share.x * share.y * share.z);
    }
    return vec4(unit(xyz(sum)), sum.w);
}

// A point in a wall leaves by the nearest way. In a container's corner that is by several faces.
KERNEL_FUNCTION void meet_wall(WallPushes* sum, ContactConstants contact, ContactWall wall,
                               real thickness, GLOBAL const WallFace* faces,
                               GLOBAL const float* distances, Surface surface, Spot spot,
                               Vec3 velocity) {
    if (wall.field_corner.inside.w > 0) {
        add_wall_contact(sum, contact, wall, surface, exit_by_field(contact, wall, distances, spot),
                         velocity);
        return;
    }
    Vec4 outermost = vec4(vec3(0, 0, 0), REAL(-1e30));
    Vec4 rim = outermost;
    for (uint k = wall.first_face; k < wall.end_face; ++k) {
        const Vec4 seen = face_seen_from(contact, faces[k], spot);
        if (faces[k].anchor.cell.label == WALL_OPEN) {
            if (seen.w > rim.w) rim = seen;
        } else if (seen.w > outermost.w) {
            outermost = seen;
        }
    }
    const real inward = -outermost.w;
    if (wall.container) outermost.w -= thickness;
    const Vec4 exit = rim.w > outermost.w ? rim : outermost;
    if (!wall.container || exit.w > inward) {
        add_wall_contact(sum, contact, wall, surface, exit, velocity);
        return;
    }
    for (uint k = wall.first_face; inward < surface.margin && k < wall.end_face; ++k) {
        if (faces[k].anchor.cell.label == WALL_OPEN) continue;
        const Vec4 seen = face_seen_from(contact, faces[k], spot);
        add_wall_contact(sum, contact, wall, surface, vec4(scale(xyz(seen), -1), -seen.w),
                         velocity);
    }
}

// A wall that moves is met in its own frame.
KERNEL_FUNCTION void meet_moving_wall(WallPushes* sum, ContactConstants contact, ContactWall wall,
                                      FramePose pose, real thickness, GLOBAL const WallFace* faces,
                                      GLOBAL const float* distances, Surface surface, Spot spot,
                                      Vec3 velocity) {
    const Vec3 arm = spot_to(contact, pose.origin, spot);
    const Vec3 carried = velocity_at(pose, arm);
    const Spot at_start = {wall.pivot.cell,
                           vec4(plus(xyz(wall.pivot.inside), along_axes(pose.axes, arm)), 0)};
    WallPushes own = {{0, 0, 0}, {0, 0, 0}, 0};
    meet_wall(&own, contact, wall, thickness, faces, distances, surface, at_start,
              along_axes(pose.axes, minus(velocity, carried)));
    sum->push = plus(sum->push, times(pose.axes, own.push));
    sum->belt = plus(sum->belt, plus_scaled(times(pose.axes, own.belt), carried, own.limit));
    sum->limit += own.limit;
}

// Bit k of a cell's `nearby` stands for walls k, k + 32 and so on. Walls take no reaction, so every
// strategy gathers here.
KERNEL void touch_walls(Work work, Grid grid, ContactConstants contact, uint first_wall,
                        uint end_wall, real thickness, GLOBAL const Clock* clock,
                        GLOBAL const uint* nearby, GLOBAL const ContactWall* walls,
                        GLOBAL const WallFace* faces, GLOBAL const float* distances,
                        GLOBAL const FramePose* poses, GLOBAL const Surface* surfaces,
                        GLOBAL const SurfacePoint* points, GLOBAL const Home* homes,
                        GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                        GLOBAL const Tag* tags, GLOBAL Vec4* slips, GLOBAL Vec4* forces) {
    const real time_step = clock->time_step;
    FOR_EACH(s) {
        const uint i = points[s].point;
        Spot spot = spot_of(grid, contact, homes[i], positions[i]);
        if (grid.x.periodic) spot.cell.x = folded(grid.x, spot.cell.x);
        if (grid.y.periodic) spot.cell.y = folded(grid.y, spot.cell.y);
        if (grid.z.periodic) spot.cell.z = folded(grid.z, spot.cell.z);
        const bool on_grid = on_axis(grid.x, spot.cell.x) && on_axis(grid.y, spot.cell.y) &&
                             on_axis(grid.z, spot.cell.z);
        const uint near =
            on_grid ? nearby[cell_at(grid, spot.cell.x, spot.cell.y, spot.cell.z)] : 0xffffffffU;
        if (near == 0 || positions[i].w == 0) continue;

        const Vec3 velocity = xyz(motions[i]);
        const Surface surface = surfaces[points[s].object];
        WallPushes sum = {{0, 0, 0}, {0, 0, 0}, 0};
        for (uint k = first_wall; k < end_wall; ++k) {
            if ((near >> (k % 32) & 1U) == 0) continue;
            if (walls[k].track == NO_TRACK) {
                meet_wall(&sum, contact, walls[k], thickness, faces, distances, surface, spot,
                          velocity);
            } else {
                meet_moving_wall(&sum, contact, walls[k], poses[walls[k].track], thickness, faces,
                                 distances, surface, spot, velocity);
            }
        }
        Vec3 slip = vec3(0, 0, 0);
        if (sum.limit > 0) {
            slip = xyz(slips[s]);
            const Vec3 sliding = plus_scaled(velocity, sum.belt, -1 / sum.limit);
            sum.push = plus(sum.push, contact_friction(contact, unit(sum.push), sliding, sum.limit,
                                                       time_step, &slip));
        }
        if (time_step > 0) slips[s] = vec4(slip, 0);
        forces[i] = plus4(forces[i], vec4(scale(sum.push, tags[i].mass * surface.heft), 0));
    }
}
