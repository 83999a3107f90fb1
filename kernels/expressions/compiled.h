// The kernels as a GPU builds them. The host defines PUSH_POINTS or PULL_LINKS before this text,
// and appends evaluate(). Whatever that does not read, the compiler does not load.

#define MATHS(name) name
#define DEFINE_OPERATION(name, value) \
    KERNEL_FUNCTION real do_##name(real a, real b, real c) { return value; }
EXPRESSION_OPERATIONS(DEFINE_OPERATION)

// Its last result is the stiffening.
KERNEL_FUNCTION void evaluate(GLOBAL const real* uniforms, const real* in, real* out);

KERNEL_FUNCTION void put_vector(real* in, Vec3 value) {
    in[0] = value.x;
    in[1] = value.y;
    in[2] = value.z;
}

// Where the peak may be read as it rises, few threads need an atomic.
KERNEL_FUNCTION void report_pace(GLOBAL Clock* clock, real stiffening) {
    const uint bits = float_bits((float)stiffening);
    volatile GLOBAL uint* const peak = &clock->peak_stiffening;
    if (stiffening > HARMLESS_STIFFENING && bits > FIRST_GUESS(peak))
        raise_to(&clock->peak_stiffening, bits);
}

#ifdef PUSH_POINTS
KERNEL void push_points(Work work, PUSH_POINTS_PARAMETERS) {
    real in[INPUT_COUNT];
    in[INPUT_TIME] = uniforms[0] + clock->elapsed;
    in[INPUT_TIME_STEP] = clock->time_step;
    const uint live = frame.sorted ? starts[grid.cell_count] : work.end;
    real stiffening = 0;
    FOR_EACH(item) {
        if (item >= live) continue;
        const uint i = frame.first + item;
        const Position position = positions[i];
        const Vec4 motion = motions[i];
        const Vec4 force = forces[i];
        const Tag tag = tags[i];
        Home home = {0, 0, 0, 0};
        if (frame.sorted) {
            home = home_of_cell(grid, locate(grid, position, cells[i]));
        } else {
            home = homes[i];
        }
        put_vector(in + INPUT_POSITION, metres_at(grid, frame, home, position));
        put_vector(in + INPUT_VELOCITY, xyz(motion));
        put_vector(in + INPUT_OTHERS, acceleration_of(force, tag, frame.gravity));
        in[INPUT_MASS] = tag.mass;
        in[INPUT_OBJECT] = (real)(frame.sorted ? fluid_index(tag) : tag.object);
        in[INPUT_FREE] = motion.w;
        real out[4];
        evaluate(uniforms, in, out);
        forces[i] = vec4(plus_scaled(xyz(force), vec3(out[0], out[1], out[2]), tag.mass), force.w);
        stiffening = greater(out[3], stiffening);
    }
    report_pace(clock, stiffening);
}
#endif

#ifdef PULL_LINKS
KERNEL void pull_links(Work work, PULL_LINKS_PARAMETERS) {
    real in[INPUT_COUNT];
    in[INPUT_TIME] = uniforms[0] + clock->elapsed;
    in[INPUT_TIME_STEP] = clock->time_step;
    real stiffening = 0;
    FOR_EACH(row) {
        const LinkRow own_row = rows[row];
        const uint point = own_row.point;
        const Position own = positions[point];
        const Home home = homes[point];
        const Vec3 place = metres_at(grid, frame, home, own);
        const Vec3 velocity = xyz(motions[point]);
        Vec3 sum = vec3(0, 0, 0);
        real longest = 0;
        const uint first = slice_starts[row / SLICE_ROWS] + row % SLICE_ROWS;
        for (uint k = 0; k < own_row.links; ++k) {
            const uint at = first + k * SLICE_ROWS;
            const LawLink link = links[at];
            const LawMaterial material = materials[frame.one_material ? 0 : kinds[at]];
            const Position end = positions[link.other];
            const Vec3 end_velocity = xyz(motions[link.other]);
            Vec3 offset = offset_to(own, end);
            if (frame.far) offset = plus(offset, laps_in(grid, home, homes[link.other], offset));
            const Stretching spring = stretching_of(frame, offset, minus(end_velocity, velocity));
            put_vector(in + INPUT_POSITION, plus_scaled(place, spring.axis, spring.length / 2));
            put_vector(in + INPUT_VELOCITY, scale(plus(velocity, end_velocity), REAL(0.5)));
            in[INPUT_LENGTH] = spring.length;
            in[INPUT_REST_LENGTH] = link.rest;
            in[INPUT_RATE] = spring.rate;
            in[INPUT_STIFFNESS] = material.stiffness;
            in[INPUT_DAMPING] = material.damping;
            in[INPUT_LIGHTNESS] = material.lightness;
            real out[2];
            evaluate(uniforms, in, out);

            const bool present = own.w * end.w > 0;
            const bool pulls = present & still_holds(material.breaking, link.rest, spring.length);
            const real tension = pulls ? out[0] : 0;
            if (present && !pulls && in[INPUT_TIME_STEP] > 0) links[at].rest = -1;
            // One end of a spring is enough for this.
            if (pulls && (scatter || link.other > point)) stiffening = greater(out[1], stiffening);
            longest = greater(pulls ? spring.length : 0, longest);
            sum = plus_scaled(sum, spring.axis, tension);
            if (scatter)
                deposit(sink, totals, forces, link.other, vec4(scale(spring.axis, -tension), 0));
        }
        check_law_length(frame, clock, point, longest);
        if (scatter) {
            deposit(sink, totals, forces, point, vec4(sum, 0));
        } else if (row < frame.split_rows) {
            partials[row] = vec4(sum, 0);
        } else {
            forces[point] = plus4(forces[point], vec4(sum, 0));
        }
    }
    report_pace(clock, stiffening);
}
#endif
