#include "solvers/contact/shape_contact.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "engine/model/contact/saved_touches.hpp"
#include "engine/model/machines/joints.hpp"
#include "engine/step/contact_constants.hpp"

namespace springtide {
namespace {

// How many shapes a feature can touch at once. A ball among equal ones has twelve.
std::uint8_t slots_of(const Model& model, const ContactFeature& feature) {
    if (feature.radius > model.scene.simulation.spacing / 4) return 24;
    return feature.kind == ContactFeature::Kind::point ? 6 : 8;
}

// The width of cell for each shape: the narrowest of 1, 4, 16... times the smallest that holds it.
std::vector<double> cell_widths_of(const std::vector<ContactShape>& shapes) {
    const auto [smallest, largest] = std::ranges::minmax(shapes, {}, &ContactShape::reach);
    const double first =
        2.001 * std::max(smallest.reach, std::ldexp(largest.reach, 2 - 2 * MOST_SHAPE_LEVELS));
    std::vector<double> widths;
    for (const ContactShape& shape : shapes) {
        double width = first;
        while (width < 2 * shape.reach) width *= 4;
        widths.push_back(width);
    }
    return widths;
}

}  // namespace

template <class Real>
ShapeContact<Real>::ShapeContact(const Model& model, ParticleStore<Real>& store,
                                 Tracks<Real>& tracks, RigidTerm<Real>& rigid,
                                 ContactLoads<Real>& loads)
    : store_(store),
      device_(store.kernels.device),
      tracks_(tracks),
      rigid_(rigid),
      loads_(loads),
      contact_(contact_constants(model, store.layout, store.solids.in_patches)) {
    const ContactGeometry geometry(model);
    upload_shapes(model, geometry);
    upload_features(model, geometry);
    constants_.probed_wall = no_index;
    stopped_clock_.clear();
    if (!any_shape_moves_) place_shapes();
}

template <class Real>
void ShapeContact<Real>::upload_shapes(const Model& model, const ContactGeometry& geometry) {
    const std::vector<double> widths = cell_widths_of(geometry.shapes);
    const bool periodic = std::ranges::count(model.scene.simulation.periodic, true) > 0;
    std::vector<typename K::Shape> shapes;
    std::vector<float> distances;
    std::vector<std::uint32_t> joined;
    const auto passing = bodies_let_through(model.scene);
    for (const ContactShape& shape : geometry.shapes) {
        const auto column = [&](int axis) { return to_vec3<Real>(shape.axes.col(axis)); };
        typename K::Shape added{};
        added.anchor = store_.layout.spot_of(shape.centre);
        added.axes = {column(0), column(1), column(2)};
        added.outline = {to_vec3<Real>(shape.half),
                         Real(shape.middle),
                         Real(shape.rounding),
                         shape.round_axes,
                         {},
                         0};
        if (const DistanceField* field = shape.field.get()) {
            added.outline.samples = {field->counts.x(), field->counts.y(), field->counts.z(),
                                     std::uint32_t(distances.size())};
            added.outline.sample_step = Real(field->step);
            distances.insert(distances.end(), field->values.begin(), field->values.end());
        }
        added.reach = Real(periodic ? 1e15 : shape.reach);
        added.cell_width = Real(widths[shapes.size()]);
        added.track = added.rigid = added.rank = no_index;
        added.wall = shape.wall;
        added.kinds = shape.kinds();
        if (shape.wall != no_index) {
            const WallDefinition& wall = model.scene.walls[shape.wall];
            added.belt = to_vec3<Real>(shape.axes.transpose() * wall.velocity);
            added.material = material_of<Real>(wall.friction, std::nullopt);
            added.track = tracks_.of_wall(shape.wall);
            if (wall.motion) added.arm = to_vec3<Real>(shape.centre - wall.motion->pivot());
        } else {
            const BodyDefinition& body = model.scene.bodies[shape.body];
            const ContactObject& object = geometry.objects[shape.body];
            added.material = material_of<Real>(body.friction, body.restitution);
            added.rank = object.rank;
            added.rigid = object.rigid;
            added.first_point = model.structure->objects[shape.body].first;
            added.point_count = model.structure->objects[shape.body].count;
            if (object.rigid != no_index) {
                added.arm = to_vec3<Real>(shape.centre -
                                          model.structure->rigid_bodies[object.rigid].origin);
                added.inverse_mass = Real(1 / object.mass);
            }
        }
        added.first_joined = std::uint32_t(joined.size());
        for (const std::size_t body :
             passing[shape.wall != no_index ? shape.wall : model.solids.size() + shape.body])
            joined.push_back(geometry.objects[body].rank);
        added.end_joined = std::uint32_t(joined.size());
        any_shape_moves_ |= added.track != no_index || added.rigid != no_index;
        shapes.push_back(added);
    }
    for (const double width : std::set(widths.begin(), widths.end()))
        table_.widths[table_.levels++] = Real(width);
    table_.count = std::uint32_t(shapes.size());
    table_.bucket_mask = std::bit_ceil(4 * table_.count) - 1;
    shapes_ = {device_, shapes};
    joined_ = {device_, joined};
    poses_ = {device_, shapes.size()};
    buckets_ = {device_, table_.bucket_mask + 1};
    links_ = {device_, shapes.size()};
    distances_ = {device_, distances};
}

template <class Real>
void ShapeContact<Real>::upload_features(const Model& model, const ContactGeometry& geometry) {
    std::vector<typename K::FeatureOwner> owners;
    for (const ContactObject& object : geometry.objects) {
        const std::size_t k = owners.size();
        const BodyDefinition body =
            k < model.scene.bodies.size() ? model.scene.bodies[k] : BodyDefinition();
        owners.push_back({material_of<Real>(body.friction, body.restitution),
                          Real(deepest_overlap_of(model, k)), object.rank, object.rigid,
                          model.structure->objects[k].first, model.structure->objects[k].count});
    }
    std::vector<typename K::RigidSearch> searches;
    searches.reserve(model.structure->rigid_bodies.size());
    for (const RigidBody& body : model.structure->rigid_bodies)
        searches.push_back(
            {Real(geometry.objects[body.body].reach), geometry.objects[body.body].rank});
    searches_ = {device_, searches};
    shortlists_ = {device_,
                   std::vector<typename K::Shortlist>(searches.size() + 1, {no_index, {}})};

    std::vector<typename K::Feature> features;
    std::uint32_t slots = 0;
    feature_count_ = geometry.features.size();
    for (std::size_t f = 0; f < feature_count_; ++f) {
        if (!loads_.share.owns(f)) continue;
        const ContactFeature& feature = geometry.features[f];
        const auto [a, b, c] = feature.corners;
        features.push_back({{a, b, c},
                            feature.object,
                            Real(feature.radius),
                            Real(feature.mass),
                            slots,
                            slots_of(model, feature),
                            std::uint8_t(feature.kind),
                            std::uint8_t(feature.ignored)});
        slots += features.back().slots;
    }
    std::vector<typename K::Vec4> arms;
    arms.reserve(geometry.rigid_corners.size());
    for (const Vector& arm : geometry.rigid_corners) arms.push_back(K::vec4(to_vec3<Real>(arm), 0));

    const bool reactions = !model.structure->rigid_bodies.empty();
    constants_.first_load = loads_.reserve(3 * features.size() + (reactions ? slots : 0));
    constants_.first_reaction = constants_.first_load + 3 * std::uint32_t(features.size());
    owners_ = {device_, owners};
    features_ = {device_, features};
    arms_ = {device_, arms};
    memories_ = {device_, slots};
    in_use_ = {device_, features.size()};
    rooms_ = {device_, features.size()};
    const bool walls_move = std::ranges::any_of(model.solids, &WallSolid::moves);
    constants_.skin = Real(walls_move ? 0 : model.scene.simulation.spacing);
}

template <class Real>
void ShapeContact<Real>::place_shapes() {
    buckets_.clear();
    store_.kernels.place_shapes(shapes_.size(), store_.whole_grid(), contact_, table_, shapes_,
                                tracks_.poses(), rigid_.poses(), poses_, buckets_, links_);
}

template <class Real>
void ShapeContact<Real>::touch(const typename K::TouchConstants& constants, Clock& clock) {
    const SolidPoints<Real>& solids = store_.solids;
    if (any_shape_moves_) place_shapes();
    store_.kernels.shortlist_shapes(searches_.size(), store_.whole_grid(), contact_, table_, clock,
                                    searches_, rigid_.poses(), shapes_, joined_, poses_, buckets_,
                                    links_, shortlists_);
    store_.kernels.touch_shapes(
        features_.size(), store_.whole_grid(), contact_, constants, table_, clock, features_,
        owners_, arms_, shapes_, joined_, poses_, buckets_, links_, shortlists_, distances_,
        rigid_.shapes(), rigid_.poses(), solids.homes, solids.positions, solids.motions,
        solids.tags, memories_, in_use_, rooms_, loads_.loads, loads_.heads, probed_);
}

template <class Real>
auto ShapeContact<Real>::loads_from(std::uint32_t wall, const Vector& about) -> const Vectors& {
    if (probed_.size() == 0) probed_ = {device_, 2 * features_.size()};
    probed_.clear();
    auto constants = constants_;
    constants.probed_wall = wall;
    constants.about = store_.layout.spot_of(about);
    touch(constants, stopped_clock_);
    return probed_;
}

template <class Real>
std::vector<ContactForce> ShapeContact<Real>::contacts(const Model& model) {
    const Vector origin = model.domain.center();
    const auto probed = loads_from(EVERY_SHAPE, origin).download();
    std::vector<ContactForce> found;
    std::size_t f = 0;
    for (const auto& feature : features_.download()) {
        const auto& place = probed[2 * f + 1];
        if (place.w > 0)
            found.push_back({origin + to_vector(place) / double(place.w), to_vector(probed[2 * f]),
                             model.scene.fluids.size() + feature.object});
        ++f;
    }
    return found;
}

template <class Real>
void ShapeContact<Real>::save(SavedState& state) const {
    const auto features = features_.download();
    const auto memories = memories_.download();
    const std::vector<std::uint32_t> in_use = in_use_.download();
    struct Touch {
        std::uint32_t feature;
        typename K::TouchMemory memory;
    };
    std::vector<Touch> own;
    for (std::uint32_t f = 0; f < features.size(); ++f) {
        for (std::uint32_t left = in_use[f]; left != 0; left &= left - 1) {
            own.push_back({std::uint32_t(loads_.share.among_all(f)),
                           memories[features[f].first_slot + std::countr_zero(left)]});
        }
    }
    SavedTouches touches;
    for (const auto& [feature, memory] : loads_.share.ranks.join(own))
        touches[{feature, memory.shape}] = {to_vector(memory.slip), double(memory.forgiven)};
    save_touches(touches, state);
}

template <class Real>
void ShapeContact<Real>::restore(const SavedState& state) {
    const auto features = features_.download();
    std::vector<typename K::TouchMemory> memories(memories_.size());
    std::vector<std::uint32_t> in_use(features.size());
    for (const auto& [pair, memory] : restore_touches(state, feature_count_, shapes_.size())) {
        const auto [feature, shape] = pair;
        if (!loads_.share.owns(feature)) continue;
        const std::size_t f = loads_.share.among_own(feature);
        const int slot = std::popcount(in_use[f]);
        if (slot == features[f].slots) continue;
        in_use[f] |= 1U << slot;
        memories[features[f].first_slot + slot] = {to_vec3<Real>(memory.slip),
                                                   Real(memory.forgiven), shape};
    }
    memories_.upload(memories);
    in_use_.upload(in_use);
    rooms_.clear();
}

template class ShapeContact<float>;
template class ShapeContact<double>;

}  // namespace springtide
