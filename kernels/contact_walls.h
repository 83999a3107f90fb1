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
    Vec4 belt;  // the surface's velocity; w: its friction
    uint first_face, end_face;
    int container;
    int padding;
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

// A point in a wall leaves by the nearest way. In a container's corner that is by several faces.
KERNEL_FUNCTION void meet_wall(WallPushes* sum, ContactConstants contact, ContactWall wall,
                               real thickness, GLOBAL const WallFace* faces, Surface surface,
                               Spot spot, Vec3 velocity) {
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

// Bit k of a cell's `nearby` stands for walls k, k + 32 and so on. Walls do not move, so every
// strategy gathers here.
KERNEL void touch_walls(Work work, Grid grid, ContactConstants contact, uint first_wall,
                        uint end_wall, real thickness, GLOBAL const Clock* clock,
                        GLOBAL const uint* nearby, GLOBAL const ContactWall* walls,
                        GLOBAL const WallFace* faces, GLOBAL const Surface* surfaces,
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
        WallPushes sum = {{0, 0, 0}, {0, 0, 0}, 0};
        for (uint k = first_wall; k < end_wall; ++k) {
            if ((near >> (k % 32) & 1U) == 0) continue;
            meet_wall(&sum, contact, walls[k], thickness, faces, surfaces[points[s].object], spot,
                      velocity);
        }
        Vec3 slip = vec3(0, 0, 0);
        if (sum.limit > 0) {
            slip = xyz(slips[s]);
            const Vec3 sliding = plus_scaled(velocity, sum.belt, -1 / sum.limit);
            sum.push = plus(sum.push, contact_friction(contact, unit(sum.push), sliding, sum.limit,
                                                       time_step, &slip));
        }
        if (time_step > 0) slips[s] = vec4(slip, 0);
        forces[i] = plus4(forces[i], vec4(scale(sum.push, tags[i].mass), 0));
    }
}
