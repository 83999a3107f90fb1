// Contact between soft bodies, and of one with itself. A point is pushed out of each body that it
// has entered, and the corners of the face share the reaction.

// The most partners that push one point. It feels the deepest.
#define MOST_TOUCHES 4

// Takes the deepest touch out of those found, of which there must be one.
KERNEL_FUNCTION FaceTouch take_deepest(Seeker* seeker, FaceTouch* touches) {
    uint deepest = 0;
    for (uint k = 1; k < seeker->found; ++k) {
        const real more = touches[k].exit.w - touches[deepest].exit.w;
        if (more > 0 || (more == 0 && touches[k].partner < touches[deepest].partner)) deepest = k;
    }
    const FaceTouch touch = touches[deepest];
    touches[deepest] = touches[--seeker->found];
    return touch;
}

// The share of a spring's depth by which a point is eased out in each radian of contact's
// frequency. Easing adds energy, so it must not speed up where the steps are short or a body is
// thin.
#define SOFT_EASING REAL(1e-3)

// The most by which what a layer of cloth feels may outrun its approach.
#define MOST_CATCHING_UP REAL(4)

// Layers of cloth must feel the whole spring before they meet. So one that feels less than its
// overlap catches up in proportion. The factor stays the same as it comes and goes, so the touch
// gains no energy.
KERNEL_FUNCTION real catching_up(real depth, real felt, real overlap) {
    return lesser(greater((depth - felt) / greater(depth - overlap, REAL(1e-20)), REAL(1)),
                  MOST_CATCHING_UP);
}

// `memory` is the slip of the friction spring; w: the overlap that was felt.
KERNEL_FUNCTION TouchForce press_on_face(Seeker* seeker, ContactConstants contact, FaceData data,
                                         FaceTouch touch, GLOBAL Clock* clock, Vec4* memory) {
    const real time_step = clock->time_step;
    const uint object = data.faces[touch.face].object;
    const Vec3 velocity = velocity_over(seeker, data, touch);
    const Vec3 normal = xyz(touch.exit);
    const ContactSpring spring = spring_against(seeker, contact, data, touch.face, touch.gap);
    const bool itself = object == seeker->self.object;
    const bool layers = seeker->surface.sheet && data.surfaces[object].sheet;
    // A point can enter from the side and be deep at once, and the force of that whole overlap
    // would shoot it out. So the spring acts only on the distance that the point has closed since
    // it touched, and the rest is eased in slowly. In self-contact there is no easing, since the
    // point may never get clear, as in a ribbon that is narrower than the gap.
    const real receding = dot3(velocity, normal);
    const real tolerated = REAL(0.2) * spring.depth;
    const real gain = layers && contact.hardens ? catching_up(spring.depth, memory->w,
                                                              touch.exit.w + time_step * receding)
                                                : 1;
    const real closed = greater(memory->w - gain * time_step * receding, REAL(0));
    const real eased = closed < tolerated && !itself
                           ? SOFT_EASING * spring.depth * contact.frequency * time_step
                           : 0;
    const real overlap =
        lesser(touch.exit.w, time_step > 0 ? closed + eased : greater(closed, tolerated));
    seeker->rate = greater(seeker->rate, approach_rate(spring, overlap, -gain * receding,
                                                       gain * seeker->acceleration));
    if (contact.hardens && overlap > REAL(0.95) * spring.depth && (layers || !itself))
        raise_unheld(clock, contact.first_id + seeker->self.from);

    const CornerTouch no_corner = {0, 0, 0};
    Vec3 slip = xyz(*memory);
    TouchForce force = touch_force(
        contact, spring,
        material_between(contact, seeker->surface.material, data.surfaces[object].material), false,
        overlap, no_corner, normal, velocity, time_step, &slip);
    force.stiffness *= gain;
    *memory = vec4(slip, overlap);
    return force;
}

// `around` lists the faces around each point. A point has `slots` slots for its touches, and those
// in use come first. Each has an entry in `slips` and in `exits`, and five loads from `first_load`
// on. With `has_edges`, `felt` gets the deepest overlap at each point of the solids that is listed.
//
// Each point has 2^`idle_bits` items, of which all but the first are idle. Points seldom take the
// same branches, so a GPU with threads to spare is faster with fewer points in each warp to
// diverge.
KERNEL void touch_bodies(Work work, Grid grid, ContactConstants contact, uint idle_bits, uint slots,
                         uint first_load, int has_edges, GLOBAL Clock* clock,
                         GLOBAL const Surface* surfaces, GLOBAL const SurfacePoint* points,
                         GLOBAL const uint* around, GLOBAL const ContactFace* faces,
                         GLOBAL const FacePose* poses, GLOBAL const uint* pressed,
                         GLOBAL const uint* starts, GLOBAL const FaceKey* keys,
                         GLOBAL const ListedFace* listed, GLOBAL const Home* homes,
                         GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                         GLOBAL const Tag* tags, GLOBAL Vec4* slips, GLOBAL Vec4* exits,
                         GLOBAL real* felt, GLOBAL Load* loads, GLOBAL uint* heads) {
    const bool remembers = clock->time_step > 0;
    const real lookahead = lookahead_of(contact, clock);
    const real acceleration = clock->last_acceleration;
    const FaceData data = {surfaces, faces, poses, positions, motions};
    real rate = 0;
    FOR_EACH(item) {
        const uint s = item >> idle_bits;
        if (s << idle_bits != item) continue;
        const SurfacePoint self = points[s];
        const real along = self.rest.w;
        const Position from = positions[self.from];
        if (from.w * positions[self.to].w == 0) continue;
        Vec3 outward = vec3(0, 0, 0);
        uint any_pressed = 0;
        for (uint k = self.first_face; k < self.end_face; ++k) {
            outward = plus(outward, xyz(poses[around[k]].normal));
            if (self.whole_edge) any_pressed |= pressed[around[k]];
        }
        const uint first = s * slots;
        const bool safe = is_protected_edge(self, outward, any_pressed);
        if (safe && exits[first].w == 0) continue;  // Otherwise it has touches to forget.
        Spot spot = spot_of(grid, contact, homes[self.from], from);
        spot.inside = vec4(plus_scaled(xyz(spot.inside), offset_to(from, positions[self.to]),
                                       along * contact.metres_per_unit),
                           0);
        uint last_count = 0;
        while (last_count < slots && exits[first + last_count].w != 0) ++last_count;
        Seeker seeker = {self,
                         surfaces[self.object],
                         spot,
                         unit(outward),
                         between(xyz(motions[self.from]), xyz(motions[self.to]), along),
                         lookahead,
                         acceleration,
                         exits + first,
                         last_count,
                         rate,
                         0};
        FaceTouch touches[MOST_PARTNERS];
        if (!safe) seek_faces(&seeker, touches, grid, contact, starts, keys, listed, data);

        Vec4 new_slips[MOST_TOUCHES];
        Vec4 new_exits[MOST_TOUCHES];
        uint count = 0;
        for (; count < slots && seeker.found > 0; ++count) {
            const FaceTouch touch = take_deepest(&seeker, touches);
            if (touch.exit.w <= 0) break;
            const uint last = last_touch_with(&seeker, touch.partner / 2, xyz(touch.exit));
            Vec4 memory = zero4();
            if (last < last_count) memory = slips[first + last];
            const TouchForce force = press_on_face(&seeker, contact, data, touch, clock, &memory);
            new_slips[count] = memory;
            new_exits[count] = vec4(xyz(touch.exit), (real)(touch.partner + 1));

            const Corners corners = faces[touch.face].corners;
            const uint takers[5] = {self.from, self.to, corners.a, corners.b, corners.c};
            const real shares[5] = {1 - along - touch.slide, along + touch.slide, -touch.shares.x,
                                    -touch.shares.y, -touch.shares.z};
            for (int k = 0; k < 5; ++k) {
                if (shares[k] != 0)
                    post_load(loads, heads, first_load + 5 * (first + count) + k, takers[k],
                              share_of_touch(force, shares[k] * weight_at_slide(touch.slide),
                                             2 / tags[takers[k]].mass));
            }
        }
        rate = seeker.rate;
        if (!remembers) continue;
        real deepest = 0;
        for (uint k = 0; k < count; ++k) {
            slips[first + k] = new_slips[k];
            exits[first + k] = new_exits[k];
            deepest = greater(deepest, new_slips[k].w);
        }
        if (has_edges && self.from == self.to && count + last_count > 0) felt[self.from] = deepest;
        for (uint k = count; k < last_count; ++k) slips[first + k] = exits[first + k] = zero4();
    }
    report_contact_rate(clock, rate);
}
