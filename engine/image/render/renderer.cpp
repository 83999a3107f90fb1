#include "engine/image/render/renderer.hpp"

#include <cstring>

#include "engine/base/errors.hpp"
#include "engine/geometry/mesh/facet_tree.hpp"
#include "engine/image/passes/chain.hpp"
#include "engine/image/render/fields.hpp"
#include "engine/image/render/legend.hpp"
#include "engine/image/render/liquid.hpp"
#include "engine/image/render/studio.hpp"
#include "engine/image/render/surface_tree.hpp"

namespace springtide {
namespace {

constexpr const char* strain_map = "coolwarm";

template <class Value>
bool same_bytes(const Value* a, const Value* b, std::size_t count = 1) {
    return std::memcmp(static_cast<const void*>(a), b, count * sizeof(Value)) == 0;
}

R::Scale scale_of(Interval range, double offset, std::uint32_t first) {
    return {float(range.least - offset), float(1 / (range.most - range.least)), first};
}

}  // namespace

class Renderer::Workings {
  public:
    Workings(ComputeDevice& on, Scenery shapes) : device(on), scenery(std::move(shapes)) {}

    void loaded(double at) {
        time_ = at;
        survey_.reset();
        drawn_ = false;
    }

    const Survey& survey(const Look& look) {
        Palette wanted = choose_palette(scenery, look);
        if (points.lacks(wanted.field))
            throw InputError("the picture", why_field_is_lacking(wanted.field));
        const bool same =
            wanted.materials.size() == palette_.materials.size() &&
            same_bytes(wanted.materials.data(), palette_.materials.data(), wanted.materials.size());
        if (!same) materials_.upload(wanted.materials);
        if (!same || wanted.field != palette_.field) survey_.reset();
        palette_ = std::move(wanted);
        if (!survey_) {
            survey_ = points.survey(palette_.field, materials_, palette_.first_spring);
            sorted_for_.reset();
        }
        return *survey_;
    }

    const DeviceImage& draw(const Camera& camera, const Look& look) {
        check_image_size(look.width, look.height, "the picture");
        const Survey& found = survey(look);
        const Bounds everything = scenery.bounds.merged(found.bounds);
        const R::View view =
            view_of(camera, look, grown(everything, 8 * scenery.fluid_spacing()), points.origin);
        R::Studio studio = studio_for(scenery, camera, look, palette_, points.origin);
        const std::vector<ColourBar> bars = choose_colours(look, found, studio);
        make_images(look);

        tree_.fit(view, studio.slack, points, materials_);
        R::Cells cells{};
        if (!found.bounds.isEmpty() &&
            (palette_.liquid || (studio.traced != 0 && palette_.largest_sphere > 0))) {
            sort(found.bounds, view.clip);
            cells = grid_.cells();
        }
        for (studio.sample = 0; studio.sample < studio.samples; ++studio.sample) {
            view_ = jittered(view, studio.sample, studio.samples);
            splat_spheres_and_rods();
            if (cells.liquid != 0) liquid_.draw_depth(view_);
            if (cells.liquid != 0 && studio.sample == 0) {
                liquid_.expose(view, float(camera.distance), grid_,
                               {points, materials_, colours_, studio.field, palette_.tinted});
            }
            kernels.shade_pixels(seen_.size(), view_, studio, cells, liquid_.film(), tree_.nodes,
                                 tree_.plates, tree_.triangles, tree_.normals, tree_.rests,
                                 grid_.starts(), grid_.balls(), points.places, points.tags,
                                 points.values, materials_, colours_, points.rods, depths_, owners_,
                                 liquid_.depths(), liquid_.rough_depths(), liquid_.thicknesses(),
                                 liquid_.tints(), light_.samples<float>(), seen_);
        }
        const DeviceImage& encoded = tonemap_.run(light_);
        // The host draws this while the device is busy.
        const std::vector<std::uint32_t> legend = draw_legend(look, time_, bars);
        make_room(device, legend_, legend.size());
        legend_.upload(legend);
        kernels.finish_picture(seen_.size(), picture_.format().channels,
                               std::uint32_t(seen_.size() - legend.size()),
                               encoded.samples<float>(), legend_, picture_.samples<std::uint8_t>());
        drawn_ = true;
        return picture_;
    }

    std::optional<Pick> pick(std::uint32_t x, std::uint32_t y) {
        if (!drawn_ || x >= light_.format().width || y >= light_.format().height)
            return std::nullopt;
        const std::size_t pixel = std::size_t(y) * light_.format().width + x;
        R::Seen seen = seen_.at(pixel);
        if (seen.owner == NOTHING) {
            liquid_.name_drops(view_, owners_);
            seen.owner = owners_.at(pixel);
        }
        if (seen.owner == 0) return std::nullopt;
        std::size_t point = seen.owner - 1;
        if (point >= scenery.solid_points && point < scenery.first_rigid_vertex())
            point = scenery.skin[point - scenery.solid_points].points[0];
        const R::Tag tag = points.tags.at(point);
        const R::Ray ray = R::ray_through(view_, float(x), float(y));
        Pick found{tag.object, points.origin + to_vector(R::point_on(ray, seen.depth)), {}};
        if (tag.mass == 0) return found;
        const R::Vec4 place = points.places.at(point);
        const R::Vec4 motion = points.motions.at(point);
        found.particle = {tag.id,
                          points.origin + to_vector(place),
                          to_vector(motion),
                          double(tag.mass),
                          double(motion.w),
                          double(place.w)};
        return found;
    }

    ComputeDevice& device;
    const Scenery scenery;
    const RenderKernels kernels{device};
    PointSet points{kernels, scenery};

  private:
    // The table has the field's map and then the strain's, in linear light.
    void list_colours(const std::string& map) {
        if (map == listed_map_) return;
        Image ramp({.width = SCALE_STEPS, .height = 1});
        for (int k = 0; k < SCALE_STEPS; ++k)
            ramp.samples<float>()[k] = float(k) / (SCALE_STEPS - 1);
        const DeviceImage shares(device, ramp);
        std::vector<float> table;
        for (const std::string& name : {map, std::string(strain_map)}) {
            Chain chain(device, {{"colormap", "colormap", {{"name", name}}}}, {}, as_unit_reals);
            const Image mapped = chain.run(shares).download();
            for (int k = 0; k < SCALE_STEPS; ++k) {
                const float* at = mapped.samples<float>() + 3 * k;
                const R::Vec3 colour = linear_light({at[0], at[1], at[2]});
                table.insert(table.end(), {colour.x, colour.y, colour.z});
            }
        }
        colours_.upload(table);
        listed_map_ = map;
    }

    std::vector<ColourBar> choose_colours(const Look& look, const Survey& found,
                                          R::Studio& studio) {
        std::vector<ColourBar> bars;
        if (found.field || found.strain) list_colours(look.colour_map);
        if (found.field) {
            const Field field = palette_.field;
            const Interval range = look.range.value_or(rounded_out(*found.field));
            const bool placed = field >= Field::x && field <= Field::z;
            studio.field =
                scale_of(range, placed ? points.origin[int(field) - int(Field::x)] : 0, 0);
            bars.push_back({title_of(field, scenery.dimensions), look.colour_map, range});
        }
        if (found.strain) {
            const Interval range = look.strain_range.value_or(about_zero(*found.strain));
            studio.strain = scale_of(range, 0, SCALE_STEPS);
            bars.push_back({"strain (%)", strain_map, {100 * range.least, 100 * range.most}});
        }
        return bars;
    }

    void make_images(const Look& look) {
        const ImageFormat light{.width = look.width, .height = look.height, .channels = 3};
        ImageFormat bytes = as_levels(light, 8);
        bytes.channels = look.alpha ? 4 : 3;
        if (light_.format() != light) light_ = DeviceImage(device, light);
        if (picture_.format() != bytes) picture_ = DeviceImage(device, bytes);
        resize(device, depths_, light.pixels());
        resize(device, owners_, light.pixels());
        resize(device, seen_, light.pixels());
    }

    // A camera that moves needs none of this again.
    void sort(const Bounds& bounds, const R::Vec4& clip) {
        if (sorted_for_ && same_bytes(&*sorted_for_, &clip)) return;
        grid_.sort(points, bounds, palette_, materials_, clip);
        if (palette_.liquid) liquid_.shape(grid_);
        sorted_for_ = clip;
    }

    void splat_spheres_and_rods() {
        depths_.clear();
        owners_.clear();
        const std::size_t springs = scenery.springs.size();
        const std::size_t spheres = palette_.liquid ? scenery.solid_points : points.count();
        for (const int naming : {0, 1}) {
            const auto splat_rods = [&](std::size_t first, std::size_t count) {
                const R::Splatting how{kernels.splatting(count, 1).lane_bits, naming};
                kernels.splat_rods(count << how.lane_bits, view_, how, std::uint32_t(first),
                                   points.rods, points.places, points.tags, materials_, depths_,
                                   owners_);
            };
            if (palette_.largest_sphere > 0) {
                const R::Splatting how{kernels.splatting(spheres, 1).lane_bits, naming};
                kernels.splat_spheres(spheres << how.lane_bits, view_, how, points.places,
                                      points.tags, materials_, depths_, owners_);
            }
            splat_rods(palette_.first_spring, springs - palette_.first_spring);
            splat_rods(springs, scenery.edges.size());
        }
    }

    SurfaceTree tree_{kernels, scenery};
    SphereGrid grid_{kernels, scenery};
    Liquid liquid_{kernels, scenery};
    Chain tonemap_{device, {parse_pass("tonemap")}, {}, as_unit_reals};

    double time_ = 0;
    Palette palette_;
    Buffer<R::Material> materials_{device, scenery.parts.size()};
    std::optional<Survey> survey_;
    std::optional<R::Vec4> sorted_for_;  // this clipping plane
    std::string listed_map_;
    Buffer<float> colours_{device, 2 * 3 * SCALE_STEPS};

    R::View view_{};  // of the last sample
    bool drawn_ = false;
    Buffer<std::uint32_t> depths_{device, 0};
    Buffer<std::uint32_t> owners_{device, 0};
    Buffer<R::Seen> seen_{device, 0};
    Buffer<std::uint32_t> legend_{device, 0};
    DeviceImage light_{device, ImageFormat{.width = 1, .height = 1}};
    DeviceImage picture_{device, ImageFormat{.width = 1, .height = 1}};
};

Renderer::Renderer(ComputeDevice& device, Scenery scenery)
    : workings_(std::make_unique<Workings>(device, std::move(scenery))) {}

Renderer::~Renderer() = default;

const Scenery& Renderer::scenery() const { return workings_->scenery; }

void Renderer::load(const Moment& moment) {
    workings_->points.load(moment);
    workings_->loaded(moment.time);
}

void Renderer::load(const Model& model, const ParticleStore<float>& store, double time,
                    double sound_speed_gain, const std::vector<std::uint32_t>& broken_springs,
                    const Motions& wall_motions) {
    workings_->points.load(model, store, time, sound_speed_gain, broken_springs, wall_motions);
    workings_->loaded(time);
}

bool Renderer::lacks(std::optional<Field> field) const {
    return field && workings_->points.lacks(*field);
}

const Survey& Renderer::survey(const Look& look) { return workings_->survey(look); }

const DeviceImage& Renderer::draw(const Camera& camera, const Look& look) {
    return workings_->draw(camera, look);
}

std::optional<Pick> Renderer::pick(std::uint32_t x, std::uint32_t y) {
    return workings_->pick(x, y);
}

}  // namespace springtide
