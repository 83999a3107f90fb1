// The laws of the elements of cloth. docs/solid-methods.md has the equations.
//
// A law takes the three edges that leave an element's first corner, in metres, and their rates of
// change. It gives the forces on the other three corners; the first takes the balance. In 2-D the
// third edge is a metre along y that never changes.

#define LAW_MEMBRANE 0
#define LAW_HINGE 1

// What elements of one shape and material share.
typedef struct PACKED_FOR_LOADS {
    Triple gradients;  // of the three corners' shape functions at rest, 1/m
    real shear;        // Lamé's second constant times the volume, J. A hinge's stiffness.
    real lame;         // Lamé's first constant times the volume, J
    real retardation;  // viscosity over stiffness, s
    real rest_sine;    // of a hinge's angle
    real rest_cosine;
    real padding;
    int law;
} ElementKind;

typedef struct {
    Triple forces;
    real stiffening;  // about how many times stiffer it is than at rest
} ElementResponse;

// Hooke's law on the symmetric part of `strain`, times the volume.
KERNEL_FUNCTION Triple hooke(real shear, real lame, Triple strain) {
    const real swelling = lame * (strain.a.x + strain.b.y + strain.c.z);
    Triple stress = combined(strain, shear, transposed(strain), shear);
    stress.a.x += swelling;
    stress.b.y += swelling;
    stress.c.z += swelling;
    return stress;
}

// A triangle of cloth: St Venant-Kirchhoff in plane stress. Its gradients have no z.
KERNEL_FUNCTION ElementResponse membrane_response(ElementKind kind, Triple edges, Triple rates) {
    const Triple f = product(edges, transposed(kind.gradients));
    const Triple flow = product(rates, transposed(kind.gradients));
    Triple strain = product(transposed(f), combined(f, REAL(-0.5), flow, -kind.retardation));
    strain.a.x += REAL(0.5);
    strain.b.y += REAL(0.5);
    const ElementResponse response = {
        product(product(f, hooke(kind.shear, kind.lame, strain)), kind.gradients),
        REAL(1.5) * squared_norm(f) - 2};
    return response;
}

// Bending between two triangles. The third edge is the one that they share, and the first two lead
// to their tips. The energy is stiffness × (1 - cos(angle - rest angle)).
KERNEL_FUNCTION ElementResponse hinge_response(ElementKind kind, Triple edges, Triple rates) {
    const real least = REAL(1e-36);  // A collapsed triangle has no normal, and gets no force.
    const real inverse_length = inverse_root(greater(dot3(edges.c, edges.c), least));
    const Vec3 axis = scale(edges.c, inverse_length);
    const Vec3 first = cross3(axis, edges.a);
    const Vec3 second = cross3(edges.b, axis);
    const real inverse_first = inverse_root(greater(dot3(first, first), least));
    const real inverse_second = inverse_root(greater(dot3(second, second), least));
    const real cosine = dot3(first, second) * inverse_first * inverse_second;
    const real sine = dot3(cross3(second, first), axis) * inverse_first * inverse_second;

    Triple turn;  // The gradient of the angle.
    turn.a = scale(first, inverse_first * inverse_first);
    turn.b = scale(second, inverse_second * inverse_second);
    turn.c = plus_scaled(scale(turn.a, -dot3(edges.a, axis) * inverse_length), turn.b,
                         -dot3(edges.b, axis) * inverse_length);
    const real turning = dot3(turn.a, rates.a) + dot3(turn.b, rates.b) + dot3(turn.c, rates.c);
    const real moment = -kind.shear * (sine * kind.rest_cosine - cosine * kind.rest_sine +
                                       kind.retardation * turning);
    const ElementResponse response = {
        {scale(turn.a, moment), scale(turn.b, moment), scale(turn.c, moment)}, 1};
    return response;
}

KERNEL_FUNCTION ElementResponse element_response(ElementKind kind, Triple edges, Triple rates) {
    if (kind.law == LAW_MEMBRANE) return membrane_response(kind, edges, rates);
    return hinge_response(kind, edges, rates);
}
