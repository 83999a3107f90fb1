// Three vectors: a matrix by columns, or one vector for each of three edges or corners.
typedef struct {
    Vec3 a, b, c;
} Triple;

KERNEL_FUNCTION Vec3 times(Triple matrix, Vec3 vector) {
    return plus_scaled(plus_scaled(scale(matrix.a, vector.x), matrix.b, vector.y), matrix.c,
                       vector.z);
}

KERNEL_FUNCTION Triple product(Triple left, Triple right) {
    const Triple result = {times(left, right.a), times(left, right.b), times(left, right.c)};
    return result;
}

KERNEL_FUNCTION Triple transposed(Triple m) {
    const Triple result = {{m.a.x, m.b.x, m.c.x}, {m.a.y, m.b.y, m.c.y}, {m.a.z, m.b.z, m.c.z}};
    return result;
}

KERNEL_FUNCTION Triple cofactors(Triple m) {
    const Triple result = {cross3(m.b, m.c), cross3(m.c, m.a), cross3(m.a, m.b)};
    return result;
}

KERNEL_FUNCTION Triple outer(Vec3 column, Vec3 row) {
    const Triple result = {scale(column, row.x), scale(column, row.y), scale(column, row.z)};
    return result;
}

KERNEL_FUNCTION Triple combined(Triple left, real left_by, Triple right, real right_by) {
    const Triple result = {plus_scaled(scale(left.a, left_by), right.a, right_by),
                           plus_scaled(scale(left.b, left_by), right.b, right_by),
                           plus_scaled(scale(left.c, left_by), right.c, right_by)};
    return result;
}

KERNEL_FUNCTION real squared_norm(Triple m) {
    return dot3(m.a, m.a) + dot3(m.b, m.b) + dot3(m.c, m.c);
}
