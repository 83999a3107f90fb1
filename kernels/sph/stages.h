// One of the stages in which a thick fluid's viscosity acts on the change of velocity that a step
// is about to make. docs/viscosity.md has the recurrence. `changes` holds the last stage's change
// of each particle, with its viscosity in w, and `other_changes` that of the stage before.

typedef PressureSums StageSums;

typedef struct {
    Vec3 change;
    real fluidity;
} StageNeighbour;

typedef StageNeighbour StageOwn;

KERNEL_FUNCTION StageNeighbour stage_load(const PassData* in, size_t j, real w UNUSED) {
    const Vec4 change = in->changes[j];
    const StageNeighbour other = {xyz(change), fluidity_of(change.w)};
    return other;
}

KERNEL_FUNCTION StageOwn stage_begin(const PassData* in, size_t i) { return stage_load(in, i, 0); }

KERNEL_FUNCTION void stage_pair(PressureSums* sums, SphConstants sph, StageOwn own, Vec3 offset,
                                StageNeighbour other) {
    sums->force =
        plus_scaled(sums->force, offset,
                    viscous_between(sph, own.fluidity, other.fluidity) * cube(falloff_at(offset)) *
                        dot3(minus(other.change, own.change), offset));
}

KERNEL_FUNCTION PressureSums stage_bounds(const PassData* in) { return pressure_bounds(in); }

// A particle that is pressed into a corner or a wall is gripped harder than the stages can bear, so
// it is made this many times as heavy. That leaves a steady flow as it is.
KERNEL_FUNCTION real heaviness_of(const PassData* in, uint i) {
    return greater(in->stage.fluid_share + in->stage.per_reach * in->grips[i], REAL(1));
}

// The last stage replaces the force with one that gives its change.
KERNEL_FUNCTION void stage_finish(const PassData* in, uint i, PressureSums sums) {
    const StageWeights stage = in->stage;
    const Tag tag = in->tags[i];
    const Vec4 force = in->forces[i];
    const Vec4 last = in->changes[i];
    const Vec3 acceleration =
        plus_scaled(in->options.gravity, plus(xyz(force), sums.force), 1 / tag.mass);
    const Vec3 change = plus_scaled(
        plus_scaled(scale(xyz(last), stage.last), xyz(in->other_changes[i]), stage.older),
        acceleration, stage.gain * stage.step / heaviness_of(in, i));
    in->other_changes[i] = vec4(change, last.w);
    if (stage.ends != 0)
        in->forces[i] = vec4(
            scale(minus(scale(change, 1 / stage.step), in->options.gravity), tag.mass), force.w);
}

// The same with the walls that stand still, or with those that move. A wall's velocity changes by
// its acceleration.

typedef PressureSums SolidStageSums;
typedef WallDensityNeighbour SolidStageNeighbour;

typedef struct {
    Vec3 change;
    real viscous;  // as in WallFrictionOwn
} SolidStageOwn;

KERNEL_FUNCTION bool solid_stage_wanted(const PassData* in, uint i) { return is_near_other(in, i); }

KERNEL_FUNCTION SolidStageOwn solid_stage_begin(const PassData* in, size_t i) {
    const SolidStageOwn own = {xyz(in->changes[i]), wall_friction_begin(in, i).viscous};
    return own;
}

KERNEL_FUNCTION WallDensityNeighbour solid_stage_load(const PassData* in, size_t s, real w) {
    WallDensityNeighbour sample = solid_sample(in, s, w);
    sample.velocity = in->options.meets_moving
                          ? scale(xyz(in->samples[s].hydrostatic),
                                  -in->stage.reached * in->stage.step * in->grid.units_per_metre)
                          : vec3(0, 0, 0);
    return sample;
}

KERNEL_FUNCTION void solid_stage_pair(PressureSums* sums, SphConstants sph, SolidStageOwn own,
                                      Vec3 offset, WallDensityNeighbour wall) {
    sums->force = plus_scaled(sums->force, offset,
                              own.viscous * wall.volume * cube(falloff_at(offset)) *
                                  no_slip_lever(sph, offset, turned_towards(offset, wall)) *
                                  dot3(minus(wall.velocity, own.change), offset));
}

KERNEL_FUNCTION void solid_stage_finish(const PassData* in, uint i, PressureSums sums) {
    finish_at_solid(in, i, PARTS_OF(sums));
}

// The pass that finds how hard each layer of walls grips a particle: a bound on the rate at which
// its drag takes the particle's velocity, times the step. It comes after the first stage, and
// corrects that.

typedef struct {
    Vec3 normal, shear;  // of the drag, as a Symmetric
} GripSums;

typedef WallDensityNeighbour GripNeighbour;

typedef struct {
    real viscous;  // over the particle's mass, times the step and the squared search radius
} GripOwn;

KERNEL_FUNCTION bool grip_wanted(const PassData* in, uint i) { return is_near_other(in, i); }

KERNEL_FUNCTION GripOwn grip_begin(const PassData* in, size_t i) {
    const GripOwn own = {wall_friction_begin(in, i).viscous * RADIUS_UNITS * RADIUS_UNITS *
                         in->stage.step / in->tags[i].mass};
    return own;
}

KERNEL_FUNCTION GripNeighbour grip_load(const PassData* in, size_t s, real w) {
    return solid_sample(in, s, w);
}

KERNEL_FUNCTION void grip_pair(GripSums* sums, SphConstants sph, GripOwn own, Vec3 offset,
                               GripNeighbour wall) {
    const Vec3 r = scale(offset, 1 / RADIUS_UNITS);
    const Vec3 line = scale(r, own.viscous * wall.volume * cube(falloff_at(offset)) *
                                   no_slip_lever(sph, offset, turned_towards(offset, wall)));
    sums->normal = plus(sums->normal, vec3(line.x * r.x, line.y * r.y, line.z * r.z));
    sums->shear = plus(sums->shear, vec3(line.x * r.y, line.y * r.z, line.x * r.z));
}

KERNEL_FUNCTION void grip_finish(const PassData* in, uint i, GripSums sums) {
    const real before = heaviness_of(in, i);
    in->grips[i] += square_root(dot3(sums.normal, sums.normal) + 2 * dot3(sums.shear, sums.shear));
    const Vec4 change = in->changes[i];
    in->changes[i] = vec4(scale(xyz(change), before / heaviness_of(in, i)), change.w);
}
