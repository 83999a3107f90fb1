#include "solvers/contact/surfaces.hpp"

#include "engine/model/corners_by_point.hpp"

namespace springtide {

template <class Real>
typename kernels::Source<Real>::ContactConstants contact_constants(const Model& model,
                                                                   const GridLayout<Real>& layout) {
    const double spacing = model.scene.simulation.spacing;
    const double frequency = model.numerics.solid.contact_frequency;
    Vector key_steps = (96 / (contact_reach * spacing) * layout.cell_widths()).array().floor();
    for (int axis = 0; axis < 3; ++axis) {
        if (model.scene.simulation.periodic[axis]) key_steps[axis] = 0;
    }
    return {.widths = to_vec3<Real>(layout.cell_widths()),
            .key_steps = to_vec3<Real>(key_steps),
            .metres_per_tick = Real(1 / layout.ticks_per_metre()),
            .frequency = Real(frequency),
            .damping = Real(2 * contact_damping_ratio * frequency),
            .reach = Real(contact_reach * spacing),
            .deepest = Real(contact_depth * spacing),
            .sheet_gap = Real(contact_sheet_gap * spacing),
            .kinship = Real(contact_kinship * spacing),
            .easing = Real(contact_easing * spacing),
            .flat = int(model.dimensions() == 2)};
}

template <class Real>
Surfaces<Real>::Surfaces(const Model& model, const ParticleStore<Real>& store)
    : constants(contact_constants(model, store.layout)),
      objects(store.kernels.device, model.structure->objects.size()),
      points(store.kernels.device, 0),
      around(store.kernels.device, 0) {
    const Structure& structure = *model.structure;
    const auto [starts, faces] = CornersByPoint(
        structure.size(), structure.facets,
        [&](const Facet&) { return std::uint32_t(model.dimensions()); },
        [](std::uint32_t face, std::uint32_t corner) { return 4 * face + corner; });

    std::vector<typename K::Surface> surfaces(structure.objects.size());
    std::vector<typename K::SurfacePoint> listed;
    for (std::uint32_t k = 0; k < structure.objects.size(); ++k) {
        const SolidObject& object = structure.objects[k];
        const bool is_body = k < model.scene.bodies.size();
        for (std::uint32_t i = object.first; i < object.first + object.count; ++i) {
            if (is_body ? starts[i] == starts[i + 1] : model.scene.walls.empty()) continue;
            const Vector rest = structure.rest[i] - structure.rest[object.first];
            listed.push_back({K::vec4(to_vec3<Real>(rest), 0), i, k, starts[i], starts[i + 1]});
        }
        surfaces[k].heft = 1;
        if (!is_body) continue;
        const BodyDefinition& body = model.scene.bodies[k];
        surfaces[k] = {Real(body.friction), Real(model.margin_of(k)), Real(object.heft),
                       int(body.model == BodyModel::cloth), int(body.self_contact)};
        body_points = std::uint32_t(listed.size());
    }
    objects.upload(surfaces);
    points = {store.kernels.device, listed};
    around = {store.kernels.device, faces};
}

template kernels::Source<float>::ContactConstants contact_constants(const Model&,
                                                                    const GridLayout<float>&);
template kernels::Source<double>::ContactConstants contact_constants(const Model&,
                                                                     const GridLayout<double>&);
template struct Surfaces<float>;
template struct Surfaces<double>;

}  // namespace springtide
