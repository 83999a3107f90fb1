// Contact between the features of solids and the shapes of walls and rigid bodies.
// docs/solid-methods.md has the law.

typedef struct {
    uint corners[3];  // points, or else among the corners of rigid bodies
    uint object;
    real radius;
    real mass;  // as its contact spring is sized
    uint first_slot;
    uchar slots, kind, ignored;
} Feature;

typedef struct {
    ContactMaterial material;
    real depth;  // m of overlap that is never exceeded
    uint rank;
    uint rigid;  // or NO_INDEX
    uint first_point, point_count;
} FeatureOwner;

// What a feature remembers of a shape while they touch.
typedef struct {
    Vec3 slip;      // the friction spring's stretch, times the root of its stiffness
    real forgiven;  // m of overlap that they began with, and that is not felt yet
    uint shape;
} TouchMemory;

typedef struct {
    uint first_load;      // Each feature has three.
    uint first_reaction;  // Each slot has one, among the loads.
    real skin;            // m; 0 if a wall moves, since the clock does not know its speed
    uint probed_wall;     // If it is not NO_INDEX, nothing changes but `probed`.
} TouchConstants;

// A feature as it lies now. Offsets are from the pose's origin, which for a soft one is its first
// corner.
typedef struct {
    FramePose pose;
    Triple corners, velocities;
    Vec3 lightness;  // of a soft one's corners, 1/kg; 0 if pinned
    Vec3 middle;
} PlacedFeature;

// False if it has lost a point.
KERNEL_FUNCTION bool place_soft_feature(PlacedFeature* placed, Grid grid, ContactConstants contact,
                                        Feature feature, GLOBAL const Home* homes,
                                        GLOBAL const Position* positions,
                                        GLOBAL const Vec4* motions, GLOBAL const Tag* tags) {
    const uint a = feature.corners[0];
    const uint b = feature.corners[1];
    const uint c = feature.corners[2];
    placed->pose.origin = spot_of(grid, contact, homes[a], positions[a]);
    const Triple corners = {{0, 0, 0},
                            scale(offset_to(positions[a], positions[b]), contact.metres_per_tick),
                            scale(offset_to(positions[a], positions[c]), contact.metres_per_tick)};
    const Triple velocities = {xyz(motions[a]), xyz(motions[b]), xyz(motions[c])};
    placed->corners = corners;
    placed->velocities = velocities;
    placed->lightness =
        vec3(motions[a].w / tags[a].mass, motions[b].w / tags[b].mass, motions[c].w / tags[c].mass);
    return positions[a].w * positions[b].w * positions[c].w != 0;
}

KERNEL_FUNCTION void place_rigid_feature(PlacedFeature* placed, Feature feature, FramePose pose,
                                         GLOBAL const Vec4* arms) {
    const Triple own = {xyz(arms[feature.corners[0]]), xyz(arms[feature.corners[1]]),
                        xyz(arms[feature.corners[2]])};
    placed->pose = pose;
    placed->corners = product(pose.axes, own);
    placed->lightness = vec3(1, 1, 1);
}

KERNEL_FUNCTION ShapeSearch search_from(PlacedFeature* placed, Feature feature, uint rank,
                                        real lookahead, real wider) {
    const Triple corners = placed->corners;
    const Vec3 last = feature.kind == FEATURE_TRIANGLE ? corners.c : corners.a;
    placed->middle = between(between(corners.a, corners.b, REAL(0.5)), last,
                             feature.kind == FEATURE_TRIANGLE ? REAL(1.0 / 3) : 0);
    const Triple spokes = {minus(corners.a, placed->middle), minus(corners.b, placed->middle),
                           minus(last, placed->middle)};
    const real reach = square_root(greater(
        greater(dot3(spokes.a, spokes.a), dot3(spokes.b, spokes.b)), dot3(spokes.c, spokes.c)));
    const Spot origin = placed->pose.origin;
    const ShapeSearch search = {{origin.cell, vec4(plus(xyz(origin.inside), placed->middle), 0)},
                                reach + feature.radius + lookahead,
                                reach + feature.radius + wider,
                                rank,
                                feature.ignored};
    return search;
}

// A feature and a shape where they are nearest, along the scene's axes and from the feature's
// origin.
typedef struct {
    Vec3 normal;  // out of the shape
    real overlap;
    Vec3 place, shares;
} Meeting;

KERNEL_FUNCTION Meeting meeting_at(Nearest nearest, Triple axes, Vec3 centre, real radius,
                                   bool rigid) {
    const Vec3 normal = times(axes, xyz(nearest.exit));
    // A soft feature has no torque of its own, so it is pushed at its middle surface.
    const Meeting meeting = {
        normal, radius - nearest.exit.w,
        plus_scaled(plus(centre, times(axes, nearest.place)), normal, rigid ? -radius : 0),
        nearest.shares};
    return meeting;
}

// What a rigid body takes, about its origin. `sides` is 2 if the other thing can move too.
KERNEL_FUNCTION Wrench wrench_on(GLOBAL const RigidShape* body, Triple axes, TouchForce touch,
                                 Meeting at, Meeting corner, Vec3 origin, real sign, real sides) {
    const Vec3 arm = minus(at.place, origin);
    const Vec3 taken_back = scale(corner.normal, -touch.held);
    const Triple inverse = body->inverse_inertia;
    const Vec3 own = along_axes(axes, arm);
    const Vec3 lever = cross3(own, along_axes(axes, at.normal));
    const real along = sides * (body->inverse_mass + dot3(lever, times(inverse, lever)));
    const real any = sides * (body->inverse_mass - dot3(own, times(inverse, own)) +
                              dot3(own, own) * (inverse.a.x + inverse.b.y + inverse.c.z));
    const Wrench wrench = {
        scale(plus(touch.force, taken_back), sign),
        scale(plus(cross3(arm, touch.force), cross3(minus(corner.place, origin), taken_back)),
              sign),
        touch.stiffness * along + touch.grip * any,
        touch.damping * along + touch.grip_damping * any};
    return wrench;
}

// The slot that remembers a shape, or else a free one, or else NO_INDEX. Bit k of `known` is set if
// slot k remembers something, and of `busy` if it cannot be given out.
KERNEL_FUNCTION uint slot_for(GLOBAL const TouchMemory* memories, Feature feature, uint known,
                              uint busy, uint shape) {
    uint found = NO_INDEX;
    for (uint k = feature.slots; k-- > 0;) {
        if ((known >> k & 1U) != 0 && memories[feature.first_slot + k].shape == shape) return k;
        if ((busy >> k & 1U) == 0) found = k;
    }
    return found;
}

// Searches once for all the features of each rigid body. `bodies` are those of the shortlists.
KERNEL void shortlist_shapes(Work work, Grid grid, ContactConstants contact, ShapeTable table,
                             GLOBAL const Clock* clock, GLOBAL const RigidSearch* bodies,
                             GLOBAL const FramePose* rigid_poses, GLOBAL const Shape* shapes,
                             GLOBAL const FramePose* poses, GLOBAL const uint* buckets,
                             GLOBAL const uint* links, GLOBAL Shortlist* shortlists) {
    const real lookahead = lookahead_of(contact, clock);
    FOR_EACH(b) {
        const real reach = bodies[b].reach + lookahead;
        const ShapeSearch search = {rigid_poses[b].origin, reach, reach, bodies[b].rank, 0};
        NearShapes near;
        near.from = 0;
        uint count = 0;
        do {
            find_near_shapes(&near, grid, contact, table, search, shapes, poses, buckets, links,
                             shortlists);
            for (uint k = 0; k < near.count; ++k, ++count) {
                if (count < SHORTLISTED_SHAPES) shortlists[b + 1].indices[count] = near.indices[k];
                near.from = near.indices[k] + 1;
            }
        } while (near.count == NEAR_SHAPES && count <= SHORTLISTED_SHAPES);
        shortlists[b + 1].count = count;
    }
}

// `in_use` has a bit for each of a feature's slots. A soft feature that is a skin clear of every
// shape is left out until things could have closed by that much, and `rooms` has what is left.
// `probed` gets the force of one wall.
KERNEL void touch_shapes(Work work, Grid grid, ContactConstants contact, TouchConstants touch,
                         ShapeTable table, GLOBAL Clock* clock, GLOBAL const Feature* features,
                         GLOBAL const FeatureOwner* owners, GLOBAL const Vec4* arms,
                         GLOBAL const Shape* shapes, GLOBAL const FramePose* poses,
                         GLOBAL const uint* buckets, GLOBAL const uint* links,
                         GLOBAL const Shortlist* shortlists, GLOBAL const float* distances,
                         GLOBAL const RigidShape* bodies, GLOBAL const FramePose* rigid_poses,
                         GLOBAL const Home* homes, GLOBAL const Position* positions,
                         GLOBAL const Vec4* motions, GLOBAL const Tag* tags,
                         GLOBAL TouchMemory* memories, GLOBAL uint* in_use, GLOBAL real* rooms,
                         GLOBAL Load* loads, GLOBAL uint* heads, GLOBAL Vec4* probed) {
    const real time_step = clock->time_step;
    const real acceleration = clock->last_acceleration;
    const real travel = 2 * (clock->last_speed + acceleration * time_step) * time_step;
    const bool probing = touch.probed_wall != NO_INDEX;
    const real lookahead = lookahead_of(contact, clock);
    real rate = 0;
    FOR_EACH(f) {
        const real room = rooms[f] - travel;
        if (room > 0) {
            rooms[f] = room;
            continue;
        }
        const Feature feature = features[f];
        const FeatureOwner owner = owners[feature.object];
        const bool rigid = owner.rigid != NO_INDEX;
        const uint id = contact.first_id + (rigid ? owner.first_point : feature.corners[0]);
        PlacedFeature placed;
        if (rigid) {
            place_rigid_feature(&placed, feature, rigid_poses[owner.rigid], arms);
        } else if (!place_soft_feature(&placed, grid, contact, feature, homes, positions, motions,
                                       tags)) {
            continue;
        }
        const bool may_rest = !rigid && touch.skin > 0;
        const ShapeSearch search =
            search_from(&placed, feature, owner.rank, lookahead,
                        may_rest ? contact.lookahead + touch.skin : lookahead);
        const uint known = in_use[f];
        uint used = 0;
        bool touched = false;
        Wrench sums[3] = {no_wrench(), no_wrench(), no_wrench()};

        GLOBAL const Shortlist* const shortlist = shortlists + (rigid ? owner.rigid + 1 : 0);
        NearShapes near;
        near.crowded = 0;
        near.from = 0;
        for (uint next = NEAR_SHAPES;;) {
            if (next == NEAR_SHAPES) {
                find_near_shapes(&near, grid, contact, table, search, shapes, poses, buckets, links,
                                 shortlist);
                next = 0;
            }
            if (next == near.count) break;
            const uint s = near.indices[next++];
            near.from = s + 1;
            GLOBAL const Shape* const shape = shapes + s;
            const bool movable = shape->rigid != NO_INDEX;
            if ((probing && shape->wall != touch.probed_wall) ||
                (!movable && dot3(placed.lightness, placed.lightness) == 0))
                continue;

            const FramePose pose = poses[s];
            const ShapeOutline outline = shape->outline;
            const Vec3 centre =
                minus(placed.middle, nearest_offset(grid, contact, pose.origin, search.spot));
            const Triple corners = {along_axes(pose.axes, minus(placed.corners.a, centre)),
                                    along_axes(pose.axes, minus(placed.corners.b, centre)),
                                    along_axes(pose.axes, minus(placed.corners.c, centre))};
            Nearest deepest_corner = {{0, 0, 0, REAL(1e30)}, {0, 0, 0}, {0, 0, 0}};
            const Nearest nearest =
                feature.kind == FEATURE_POINT
                    ? nearest_on_ball(outline, distances, corners.a, feature.radius)
                    : nearest_on_feature(outline, distances, feature.kind, corners,
                                         feature.radius + lookahead, &deepest_corner);
            const Meeting own = meeting_at(nearest, pose.axes, centre, feature.radius, rigid);
            if (own.overlap <= -lookahead) continue;

            const Vec3 carried = plus(velocity_at(pose, minus(own.place, centre)),
                                      across(times(pose.axes, shape->belt), own.normal));
            const Vec3 velocity = minus(
                rigid ? velocity_at(placed.pose, own.place) : times(placed.velocities, own.shares),
                carried);
            const real closing = -dot3(velocity, own.normal);
            const ContactSpring spring =
                spring_for(contact, 1 / (1 / feature.mass + shape->inverse_mass),
                           lesser(outline.rounding + feature.radius, owner.depth));
            if (own.overlap <= 0) {
                rate = greater(rate, approach_rate(spring, own.overlap, closing, acceleration));
                continue;
            }

            // Things that start deep in each other are eased apart, and not shot out.
            const uint slot = slot_for(memories, feature, known, known | used, s);
            const bool is_new = slot == NO_INDEX || (known >> slot & 1U) == 0;
            const real tolerated = REAL(0.2) * spring.depth;
            TouchMemory memory = {
                {0, 0, 0},
                own.overlap - lesser(greater(tolerated, 2 * closing * time_step), 2 * tolerated),
                s};
            if (!is_new) memory = memories[feature.first_slot + slot];
            const bool eases =
                !is_new && time_step > 0 && own.overlap - memory.forgiven < tolerated;
            memory.forgiven = greater(
                lesser(memory.forgiven - (eases ? contact.easing : 0), own.overlap), REAL(0));
            const real felt = own.overlap - memory.forgiven;
            rate = greater(rate, approach_rate(spring, felt, closing, acceleration));
            // A spring that does not harden holds as far as the middle of the shape.
            const real thinnest = lesser(lesser(outline.half.x, outline.half.y), outline.half.z);
            const real most = contact.hardens
                                  ? spring.depth
                                  : feature.radius + greater(thinnest, outline.rounding);
            const bool drove_in =
                memory.forgiven == 0 || (is_new && 2 * closing * time_step > own.overlap);
            if ((own.overlap >= most && drove_in) || (movable && slot == NO_INDEX))
                raise_unheld(clock, id);

            const Meeting corner =
                meeting_at(deepest_corner, pose.axes, centre, feature.radius, rigid);
            CornerTouch at_corner = {greater(corner.overlap - memory.forgiven, REAL(0)), 0,
                                     feature.kind == FEATURE_ARC};
            if (at_corner.damped) {
                at_corner.receding =
                    dot3(corner.normal, minus(velocity_at(placed.pose, corner.place),
                                              velocity_at(pose, minus(corner.place, centre))));
            }
            const TouchForce force = touch_force(
                contact, spring, material_between(contact, owner.material, shape->material), rigid,
                felt, at_corner, own.normal, velocity, time_step, &memory.slip);

            touched = true;
            const real sides = movable ? 2 : 1;
            if (rigid) {
                sums[0] =
                    plus_wrench(sums[0], wrench_on(bodies + owner.rigid, placed.pose.axes, force,
                                                   own, corner, vec3(0, 0, 0), 1, sides));
            }
            for (int k = 0; !rigid && k < 3; ++k) {
                const Vec3 one = share_for(k);
                Wrench load = share_of_touch(force, dot3(own.shares, one),
                                             sides * dot3(placed.lightness, one));
                load.force =
                    plus_scaled(load.force, corner.normal, -force.held * dot3(corner.shares, one));
                sums[k] = plus_wrench(sums[k], load);
            }
            if (slot == NO_INDEX || probing) continue;
            used |= 1U << slot;
            if (time_step > 0) memories[feature.first_slot + slot] = memory;
            if (!movable) continue;
            // The reaction goes to any of the body's points, which only sum it.
            const Triple axes = rigid_poses[shape->rigid].axes;
            const Vec3 origin = minus(centre, times(axes, shape->arm));
            post_load(loads, heads, touch.first_reaction + feature.first_slot + slot,
                      shape->first_point + f % shape->point_count,
                      wrench_on(bodies + shape->rigid, axes, force, own, corner, origin, -1, 2));
        }

        if (time_step > 0 && used != known) in_use[f] = used;
        if (time_step > 0) rooms[f] = may_rest && !near.crowded ? touch.skin : 0;
        if (!touched) continue;
        if (probing) {
            probed[f] = vec4(plus(plus(sums[0].force, sums[1].force), sums[2].force), 0);
            continue;
        }
        // A point has one corner, a segment two and a triangle three.
        const int count = rigid ? 1 : (feature.kind == FEATURE_TRIANGLE ? 3 : feature.kind + 1);
        for (int k = 0; k < count; ++k) {
            post_load(loads, heads, touch.first_load + 3 * f + k,
                      rigid ? owner.first_point + f % owner.point_count : feature.corners[k],
                      sums[k]);
        }
    }
    report_contact_rate(clock, rate);
}
