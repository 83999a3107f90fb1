#include "engine/image/render/point_set.hpp"

#include "engine/image/render/fields.hpp"
#include "engine/step/particle_store.hpp"

namespace springtide {
namespace {

// A few wild values should not take up most of a colour bar.
constexpr double most_deviations = 4;

std::optional<Interval> range_of(const std::vector<R::Tally>& tallies, double offset) {
    double count = 0;
    double sum = 0;
    Interval range{never, -never};
    for (const R::Tally& tally : tallies) {
        count += tally.count;
        sum += double(tally.first) * tally.count + double(tally.sum);
        range = {std::min(range.least, double(tally.least)),
                 std::max(range.most, double(tally.most))};
    }
    if (count == 0 || !std::isfinite(sum)) return std::nullopt;
    const double mean = sum / count;
    double squares = 0;
    for (const R::Tally& tally : tallies) {
        const double shift = double(tally.first) - mean;
        squares += double(tally.squares) + shift * (2 * double(tally.sum) + shift * tally.count);
    }
    const double reach = most_deviations * std::sqrt(std::max(0.0, squares) / count);
    return Interval{offset + std::max(range.least, mean - reach),
                    offset + std::min(range.most, mean + reach)};
}

}  // namespace

PointSet::PointSet(const RenderKernels& kernels, const Scenery& scenery)
    : origin(scenery.bounds.center()),
      places(kernels.device, 0),
      motions(kernels.device, 0),
      tags(kernels.device, 0),
      values(kernels.device, 0),
      rods(kernels.device, scenery.springs.size() + scenery.edges.size()),
      kernels_(kernels),
      scenery_(scenery),
      first_fluid_(std::uint32_t(scenery.points.size() + 3 * scenery.walls())),
      vertices_(kernels.device, scenery.points.size() - scenery.first_rigid_vertex()),
      skin_(kernels.device, scenery.skin.size()),
      rest_densities_(kernels.device, scenery.parts.size()),
      tallies_(kernels.device, kernels.device.info().gpu ? 8192 : 256) {
    std::vector<R::Carried> vertices;
    std::array<std::uint32_t, 3> by{};
    Eigen::Matrix3d to_carriers = Eigen::Matrix3d::Identity();
    for (std::size_t k = scenery.first_rigid_vertex(); k < scenery.points.size(); ++k) {
        const std::uint32_t part = scenery.point_parts[k];
        if (vertices.empty() || vertices.back().object != part) {
            by = carriers_of(part);
            const Vector b = start_of(by[1]) - start_of(by[0]);
            const Vector c = start_of(by[2]) - start_of(by[0]);
            to_carriers = (Eigen::Matrix3d() << b, c, b.cross(c)).finished().inverse();
        }
        // In 2-D a container is a backdrop, and other walls cover the fluid's edge.
        Vector point = scenery.points[k];
        const PartKind kind = scenery.parts[part].kind;
        if (scenery.dimensions == 2 && kind >= PartKind::wall)
            point.y() += (kind == PartKind::container ? 2 : -1) * scenery.spacing;
        vertices.push_back(
            {to_vec3<float>(to_carriers * (point - start_of(by[0]))), by[0], by[1], by[2], part});
    }
    vertices_.upload(vertices);
    std::vector<float> densities(scenery.parts.size());
    for (std::size_t k = 0; k < densities.size(); ++k)
        densities[k] = float(scenery.parts[k].density);
    rest_densities_.upload(densities);
    list_skin();
    list_rods();
    load(Moment{});
}

R::Vec3 PointSet::from_origin(const Vector& point) const { return to_vec3<float>(point - origin); }

// Those of a body are far apart, so that rounding does not shake it.
std::array<std::uint32_t, 3> PointSet::carriers_of(std::uint32_t part) const {
    if (scenery_.parts[part].kind >= PartKind::wall) {
        const auto first = std::uint32_t(first_fluid_ - 3 * (scenery_.parts.size() - part));
        return {first, first + 1, first + 2};
    }
    const auto furthest = [&](const auto& measure) {
        std::pair<double, std::uint32_t> best{-1, 0};
        for (std::uint32_t k = 0; k < scenery_.solid_points; ++k) {
            if (scenery_.point_parts[k] == part) best = std::max(best, {measure(start_of(k)), k});
        }
        return best.second;
    };
    const std::uint32_t a = furthest([](const Vector& point) { return point.squaredNorm(); });
    const Vector from = start_of(a);
    const std::uint32_t b = furthest([&](const Vector& point) { return (point - from).norm(); });
    const Vector along = start_of(b) - from;
    return {a, b, furthest([&](const Vector& point) { return along.cross(point - from).norm(); })};
}

Vector PointSet::start_of(std::uint32_t point) const {
    if (point < scenery_.points.size()) return scenery_.points[point];
    const auto corner = int((point - scenery_.points.size()) % 3);
    const double size = scenery_.bounds.diagonal().norm() + scenery_.spacing;
    return origin + size * Vector(corner == 1 ? 1 : 0, corner == 2 ? 1 : 0, 0);
}

void PointSet::list_skin() {
    std::vector<R::Skinned> list(scenery_.skin.size());
    for (std::size_t k = 0; k < list.size(); ++k) {
        for (int corner = 0; corner < 8; ++corner) {
            list[k].points[corner] = scenery_.skin[k].points[corner];
            list[k].weights[corner] = float(scenery_.skin[k].weights[corner]);
        }
    }
    skin_.upload(list);
}

void PointSet::list_rods() {
    std::vector<R::Rod> list;
    list.reserve(rods.size());
    for (std::size_t k = 0; k < scenery_.springs.size(); ++k) {
        const auto [a, b] = scenery_.springs[k];
        list.push_back({a, b, float(scenery_.rest_lengths[k])});
    }
    for (const std::uint32_t spring : broken_) {
        if (spring < list.size()) list[spring].rest_length = BROKEN_ROD;
    }
    for (const auto& [a, b] : scenery_.edges) list.push_back({a, b, EDGE_ROD});
    rods.upload(list);
}

void PointSet::set_count(std::size_t fluid) {
    count_ = std::uint32_t(first_fluid_ + fluid);
    make_room(kernels_.device, places, count_);
    make_room(kernels_.device, motions, count_);
    make_room(kernels_.device, tags, count_);
    make_room(kernels_.device, values, count_);
}

void PointSet::follow(const WallPoses& walls, const std::vector<std::uint32_t>& broken_springs) {
    const auto first = std::uint32_t(scenery_.points.size());
    std::vector<R::Vec4> carriers;
    for (std::uint32_t point = first; point < first_fluid_; ++point) {
        const Vector start = start_of(point);
        carriers.push_back(
            R::vec4(from_origin(walls.empty() ? start : walls.at((point - first) / 3) * start), 0));
    }
    const std::vector<R::Vec4> still(carriers.size());
    const std::vector<R::Tag> massless(carriers.size());
    const auto put = [&](auto& buffer, const auto& list) {
        if (list.empty()) return;
        kernels_.device.queue_upload(buffer.handle(), first * sizeof list[0], list.data(),
                                     list.size() * sizeof list[0]);
    };
    put(places, carriers);
    put(motions, still);
    put(tags, massless);
    kernels_.skin_vertices(skin_.size(), scenery_.solid_points, skin_, places, motions, tags);
    kernels_.carry_vertices(vertices_.size(), std::uint32_t(scenery_.first_rigid_vertex()),
                            vertices_, places, motions, tags);
    kernels_.device.finish();
    if (broken_springs == broken_) return;
    broken_ = broken_springs;
    list_rods();
}

void PointSet::load(const Moment& moment) {
    const Particles& state = moment.particles;
    std::vector<R::Vec4> new_places(first_fluid_ + state.size());
    std::vector<R::Vec4> new_motions(new_places.size());
    std::vector<R::Tag> new_tags(new_places.size(), {0, 0, NOTHING});
    std::vector<std::uint32_t> points(state.size(), NOTHING);  // that each row becomes
    std::size_t fluid = 0;
    for (std::size_t row = 0; row < state.size(); ++row) {
        const bool is_fluid = scenery_.parts.at(state.object[row]).kind == PartKind::fluid;
        const std::uint64_t solid = state.id[row] - scenery_.first_id;
        if (!((state.position[row] - origin).squaredNorm() < never)) continue;
        if (!is_fluid && solid >= scenery_.solid_points) continue;
        const std::size_t i = is_fluid ? first_fluid_ + fluid++ : solid;
        points[row] = std::uint32_t(i);
        new_places[i] = R::vec4(from_origin(state.position[row]),
                                moment.pressure.empty() ? 0 : float(moment.pressure[row]));
        new_motions[i] = R::vec4(to_vec3<float>(state.velocity[row]), float(state.density[row]));
        new_tags[i] = {std::max(float(state.mass[row]), 1e-37F), std::uint32_t(state.id[row]),
                       state.object[row]};
    }
    set_count(fluid);
    new_places.resize(count_);
    new_motions.resize(count_);
    new_tags.resize(count_);
    places.upload(new_places);
    motions.upload(new_motions);
    tags.upload(new_tags);
    keep_optional_fields(state, points);
    follow(moment.walls, state.broken_springs);
}

void PointSet::keep_optional_fields(const Particles& state,
                                    const std::vector<std::uint32_t>& points) {
    optional_values_.clear();
    for (const Field field : {Field::vorticity, Field::viscosity, Field::stress}) {
        if (!scenery_has(scenery_, field) || lacks_field(scenery_, state, field)) continue;
        std::vector<float>& kept = optional_values_[field];
        kept.resize(count_);
        for (std::size_t row = 0; row < points.size(); ++row) {
            if (points[row] == NOTHING) continue;
            kept[points[row]] = float(optional_value(state, row, field, scenery_.dimensions));
        }
    }
}

bool PointSet::lacks(Field field) const {
    return is_optional(field) && scenery_has(scenery_, field) && !optional_values_.contains(field);
}

void PointSet::load(const Model& model, const ParticleStore<float>& store, double time,
                    double sound_speed_gain, const std::vector<std::uint32_t>& broken_springs,
                    const Motions& wall_motions) {
    set_count(store.capacity());
    optional_values_.clear();
    const auto middle = store.layout.spot_of(origin);
    const R::Vec3 inside = R::xyz(middle.inside);
    const auto& fluid = store.sorted;
    kernels_.fetch_fluid(store.capacity(), store.grid(), middle.cell, inside, first_fluid_,
                         float(model.bulk_modulus_at(sound_speed_gain)), rest_densities_,
                         store.starts, fluid.cells, fluid.positions, fluid.motions, fluid.tags,
                         places, motions, tags);
    const SolidPoints<float>& solids = store.solids;
    kernels_.fetch_solids(solids.size(), store.grid(), middle.cell, inside, solids.homes,
                          solids.positions, solids.motions, solids.tags, places, motions, tags);
    follow(wall_poses_at(model, time, wall_motions), broken_springs);
}

Survey PointSet::survey(Field field, const Buffer<R::Material>& materials,
                        std::size_t first_spring) {
    // A GPU's threads read side by side, and a CPU's each read one stretch.
    const auto items = std::uint32_t(tallies_.size());
    const auto portions = [&](std::size_t count) {
        const auto run = std::uint32_t(kernels_.device.info().gpu ? 1 : count / items + 1);
        return R::Portions{std::uint32_t(count), run, run * items};
    };
    if (optional_values_.contains(field)) values.upload(optional_values_[field]);
    kernels_.survey_points(items, portions(count_), int(field), places, motions, tags, materials,
                           values, tallies_);
    if (field >= Field::mass)
        kernels_.skin_values(skin_.size(), scenery_.solid_points, skin_, values);
    const std::vector<R::Tally> tallies = tallies_.download();
    Survey found;
    for (const R::Tally& tally : tallies) {
        if (tally.low.x <= tally.high.x)
            found.bounds.extend(
                Bounds(origin + to_vector(tally.low), origin + to_vector(tally.high)));
    }
    const bool placed = field >= Field::x && field <= Field::z;
    found.field = range_of(tallies, placed ? origin[int(field) - int(Field::x)] : 0);
    if (first_spring == scenery_.springs.size()) return found;
    kernels_.survey_springs(items, portions(scenery_.springs.size()), rods, places, tags, materials,
                            tallies_);
    found.strain = range_of(tallies_.download(), 0);
    return found;
}

}  // namespace springtide
