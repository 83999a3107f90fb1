#include "engine/io/shape_table.hpp"

#include <fmt/core.h>

#include "engine/model/errors.hpp"

namespace springtide {

Box read_box(const TomlTable& table, int dimensions, int flat_axes) {
    table.allow({"min", "max"});
    Box box{table.vector("min"), table.vector("max")};
    for (int axis = 0; axis < 3; ++axis) {
        if (box.max[axis] > box.min[axis] || (axis == 1 && dimensions == 2)) continue;
        if (box.max[axis] == box.min[axis] && flat_axes-- > 0) continue;
        table.refuse("max",
                     fmt::format("must be above \"min\", but along {} they are {:g} and {:g}.{}",
                                 "xyz"[axis], box.max[axis], box.min[axis],
                                 axis == 1 ? " For a 2-D scene, set dimensions = 2." : ""));
    }
    return box;
}

Shape read_shape(const TomlTable& owner, int dimensions, const std::filesystem::path& /*folder*/,
                 int flat_axes) {
    if (int(owner.has("box")) + int(owner.has("sphere")) + int(owner.has("cylinder")) != 1) {
        throw InputError(owner.place(),
                         owner.title() + " needs exactly one shape: box, sphere or cylinder.");
    }
    if (owner.has("box")) return read_box(owner.table("box"), dimensions, flat_axes);
    if (owner.has("sphere")) {
        const TomlTable table = owner.table("sphere");
        table.allow({"center", "radius"});
        return Sphere{table.vector("center"), table.number("radius", positive)};
    }
    const TomlTable table = owner.table("cylinder");
    table.allow({"from", "to", "radius"});
    Cylinder cylinder{table.vector("from"), table.vector("to"), table.number("radius", positive)};
    if (dimensions == 3 && cylinder.from == cylinder.to)
        table.refuse("to", "must differ from \"from\".");
    return cylinder;
}

}  // namespace springtide
