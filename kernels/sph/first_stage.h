// The first of a thick fluid's stages, which needs no neighbours. stages.h has the others.

// `time` is the share of the step that this stage stands for, s. Each particle has a viscosity of
// its own if `varies`.
KERNEL void begin_stages(Work work, uint cell_count, Vec3 gravity, real time, int varies,
                         GLOBAL const Fluid* fluids, GLOBAL const Viscosity* viscosities,
                         GLOBAL const uint* starts, GLOBAL const Tag* tags,
                         GLOBAL const Vec4* forces, GLOBAL Vec4* changes,
                         GLOBAL Vec4* other_changes) {
    FOR_EACH(i) {
        if (i >= starts[cell_count]) continue;
        changes[i] =
            vec4(scale(acceleration_of(forces[i], tags[i], gravity), time),
                 varies ? viscosities[i].total : fluids[fluid_index(tags[i])].total_viscosity);
        other_changes[i] = zero4();
    }
}
