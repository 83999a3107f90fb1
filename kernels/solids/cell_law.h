// The law of a cell of an elastic body. docs/solid-methods.md has the equations.
//
// The cell's mean deformation gradient gives its stress. What the corners do beyond that is its
// hourglass modes, which take the energy that the exact bending and twisting of a block would. So a
// cell locks neither in bending nor near incompressibility.

// What cells of one shape and material share. A bend's index is the axis that it does not involve.
typedef struct PACKED_FOR_LOADS {
    Triple gradients;       // what each half edge adds to the deformation gradient, 1/m
    Triple bend_gradients;  // and each bend; zero in a cell with parallel sides
    Triple rest_bends;      // m
    Vec3 rest_warp;         // m
    Vec3 weights;           // 1 / the squared half edges at rest; the last is 0 in 2-D
    real shear, lame;       // Lamé's constants times the volume, J
    real retardation;       // viscosity over stiffness, s
    real poisson_ratio;
    real bending, warping;  // J
    real firmness;          // N/m; the part of their stiffness that a flattened cell keeps
} CellKind;

typedef struct {
    Vec3 a, b, c, d;
} FourVectors;

// A vector at each corner. In 2-D, all four of `high` are the point at the cell's centre.
typedef struct {
    FourVectors low, high;
} CellVectors;

// The same as a trilinear function, less its mean: the terms in one, two and three coordinates. In
// 2-D the warp is the centre's offset.
typedef struct {
    Triple edges, bends;
    Vec3 warp;
} CellModes;

#define CENTRE_WARP REAL(1.5)

// The sum of a face's corners, and their terms in its first, its second and both coordinates.
KERNEL_FUNCTION FourVectors face_modes(FourVectors at) {
    const Vec3 front = plus(at.a, at.b), front_edge = minus(at.b, at.a);
    const Vec3 back = plus(at.c, at.d), back_edge = minus(at.d, at.c);
    const FourVectors modes = {plus(front, back), plus(front_edge, back_edge), minus(back, front),
                               minus(back_edge, front_edge)};
    return modes;
}

// The transpose of that.
KERNEL_FUNCTION FourVectors face_forces(Vec3 sum, Vec3 first, Vec3 second, Vec3 both) {
    const Vec3 front = minus(sum, second), front_edge = minus(first, both);
    const Vec3 back = plus(sum, second), back_edge = plus(first, both);
    const FourVectors at = {minus(front, front_edge), plus(front, front_edge),
                            minus(back, back_edge), plus(back, back_edge)};
    return at;
}

// `flat` is 1 in 2-D, or else 0.
KERNEL_FUNCTION CellModes cell_modes(CellVectors at, real flat) {
    const FourVectors low = face_modes(at.low), high = face_modes(at.high);
    const real along = (1 + flat) / 8, through = (1 - flat) / 8;
    const Vec3 rise = minus(high.a, low.a);
    const CellModes modes = {
        {scale(plus(low.b, high.b), along), scale(plus(low.c, high.c), along),
         scale(rise, through)},
        {scale(minus(high.c, low.c), through), scale(minus(high.b, low.b), through),
         scale(plus(low.d, high.d), along)},
        plus_scaled(scale(minus(high.d, low.d), through), rise, flat * (CENTRE_WARP / 4))};
    return modes;
}

// The transpose of that, times `share`.
KERNEL_FUNCTION CellVectors corner_forces(CellModes on, real flat, real share) {
    const real along = share * (1 + flat) / 8, through = share * (1 - flat) / 8;
    const Vec3 rise =
        plus_scaled(scale(on.edges.c, through), on.warp, share * flat * (CENTRE_WARP / 4));
    const CellVectors forces = {
        face_forces(scale(rise, -1), plus_scaled(scale(on.edges.a, along), on.bends.b, -through),
                    plus_scaled(scale(on.edges.b, along), on.bends.a, -through),
                    plus_scaled(scale(on.bends.c, along), on.warp, -through)),
        face_forces(rise, scale(plus(on.edges.a, on.bends.b), through),
                    scale(plus(on.edges.b, on.bends.a), through),
                    scale(plus(on.bends.c, on.warp), through))};
    return forces;
}

KERNEL_FUNCTION Triple mean_gradient(CellKind kind, CellModes modes) {
    return combined(product(modes.edges, transposed(kind.gradients)), 1,
                    product(modes.bends, transposed(kind.bend_gradients)), 1);
}

// Leaves only what a uniform deformation would not give.
KERNEL_FUNCTION CellModes hourglass_of(CellKind kind, CellModes modes, Triple gradient) {
    modes.bends = combined(modes.bends, 1, product(gradient, kind.rest_bends), -1);
    modes.warp = minus(modes.warp, times(gradient, kind.rest_warp));
    return modes;
}

KERNEL_FUNCTION Vec3 weighted(Vec3 a, Vec3 by) { return vec3(a.x * by.x, a.y * by.y, a.z * by.z); }

// Column j of `overlaps` has bend j dotted with each half edge. Its diagonal twists the cell, and
// the rest bend it as a plate. This is the slope of their energy.
KERNEL_FUNCTION Triple bending_moments(CellKind kind, Triple overlaps) {
    const Vec3 w = kind.weights;
    const Triple strains = {weighted(overlaps.a, w), weighted(overlaps.b, w),
                            weighted(overlaps.c, w)};
    Triple moments =
        combined(strains, kind.bending, transposed(strains), kind.bending * kind.poisson_ratio);
    const real ab = kind.shear / 3 * (overlaps.a.x + overlaps.b.y);
    const real bc = kind.shear / 3 * (overlaps.b.y + overlaps.c.z);
    const real ca = kind.shear / 3 * (overlaps.c.z + overlaps.a.x);
    moments.a.x = w.y * ab + w.z * ca;
    moments.b.y = w.z * bc + w.x * ab;
    moments.c.z = w.x * ca + w.y * bc;
    return moments;
}

typedef struct {
    CellVectors forces;
    real stiffening;  // about how many times stiffer it is than at rest
} CellResponse;

// The stress is stable Neo-Hookean (Smith, de Goes and Kim 2018), which is finite through
// inversion. Viscosity acts on the rates of strains, so it does not resist rotation. Places are in
// metres, and `presence` is 0 if the cell has lost a point, or else 1.
KERNEL_FUNCTION CellResponse cell_response(CellKind kind, CellVectors places,
                                           CellVectors velocities, real flat, real presence,
                                           bool damped) {
    CellModes now = cell_modes(places, flat);
    now.edges.c.y += flat;
    const Triple f = mean_gradient(kind, now);
    now = hourglass_of(kind, now, f);
    const Triple cofactor = cofactors(f);
    const real stretch = squared_norm(f);
    const real swelling = dot3(f.a, cofactor.a) - 1;
    Triple stress = combined(f, REAL(4.0 / 3) * kind.shear * stretch / (stretch + 1), cofactor,
                             (kind.lame + REAL(5.0 / 6) * kind.shear) * swelling - kind.shear);

    const Triple overlaps = product(transposed(now.edges), now.bends);
    const Vec3 warping = times(transposed(now.edges), now.warp);
    Triple felt = overlaps;
    Vec3 felt_warping = warping;
    if (damped) {
        CellModes rate = cell_modes(velocities, flat);
        const Triple flow = mean_gradient(kind, rate);
        rate = hourglass_of(kind, rate, flow);
        stress = combined(stress, 1,
                          product(f, hooke(kind.shear, kind.lame, product(transposed(f), flow))),
                          kind.retardation);
        const Triple change = combined(product(transposed(rate.edges), now.bends), 1,
                                       product(transposed(now.edges), rate.bends), 1);
        felt = combined(felt, 1, change, kind.retardation);
        felt_warping = plus_scaled(
            felt_warping,
            plus(times(transposed(rate.edges), now.warp), times(transposed(now.edges), rate.warp)),
            kind.retardation);
    }

    // The firm part of the stiffness acts in every direction, so it is taken out of the rest.
    const Vec3 w = kind.weights;
    const Triple rest = combined(bending_moments(kind, felt), 1, overlaps, -kind.firmness);
    const Triple moments = {weighted(rest.a, w), weighted(rest.b, w), weighted(rest.c, w)};
    const Vec3 warp_moment = weighted(
        plus_scaled(scale(weighted(felt_warping, w), kind.warping), warping, -kind.firmness), w);

    CellModes slope;
    slope.bends = combined(product(now.edges, moments), 1, now.bends, kind.firmness);
    slope.warp = plus_scaled(times(now.edges, warp_moment), now.warp, kind.firmness);
    stress = combined(combined(stress, 1, product(slope.bends, transposed(kind.rest_bends)), -1), 1,
                      outer(slope.warp, kind.rest_warp), -1);
    slope.edges = combined(
        combined(product(now.bends, transposed(moments)), 1, outer(now.warp, warp_moment), 1), 1,
        product(stress, kind.gradients), 1);
    slope.bends = combined(slope.bends, 1, product(stress, kind.bend_gradients), 1);
    const CellResponse response = {corner_forces(slope, flat, -presence),
                                   presence * (greater(squared_norm(cofactor), stretch) - 2)};
    return response;
}
