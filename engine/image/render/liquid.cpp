#include "engine/image/render/liquid.hpp"

#include <numbers>

namespace springtide {
namespace {

// With these, the blur is 1.2 spacings wide, which leaves no trace of a lattice.
constexpr float texel_in_spacings = 0.6F;
constexpr const char* film_blur = "gaussian:sigma=2";
constexpr int film_border = 8;  // texels

struct Smoothing {
    int x, y;      // pixels in a step
    float radius;  // spacings, counted in steps
};

// The diagonals hide the streaks that the axes alone would leave, and the last two take out what
// fell between the taps of the first.
constexpr std::array<Smoothing, 6> sweeps{
    {{1, 0, 2.2F}, {0, 1, 2.2F}, {1, 1, 1.2F}, {-1, 1, 1.2F}, {1, 0, 0.6F}, {0, 1, 0.6F}}};

ImageFormat film_format(int width, int height) {
    return {.width = std::uint32_t(width), .height = std::uint32_t(height), .channels = 3};
}

}  // namespace

Liquid::Liquid(const RenderKernels& kernels, const Scenery& scenery)
    : kernels_(kernels),
      spacing_(float(scenery.fluid_spacing())),
      dimensions_(scenery.dimensions),
      drops_(kernels.device, 0),
      counter_(kernels.device, 1),
      rough_(kernels.device, 0),
      between_(kernels.device, 0),
      smooth_(kernels.device, 0),
      sums_(kernels.device, 0),
      tint_sums_(kernels.device, 0),
      developed_(kernels.device, film_format(1, 1)),
      thicknesses_(kernels.device, film_format(1, 1)),
      tints_(kernels.device, film_format(1, 1)),
      blur_(kernels.device, {parse_pass(film_blur)}) {}

void Liquid::shape(const SphereGrid& grid) {
    // The integral of the weight 1 - r² over the reach, in particles.
    const double crowd = std::numbers::pi * std::pow(double(DROP_REACH), dimensions_) *
                         (dimensions_ == 2 ? 0.5 : 8.0 / 15);
    make_room(kernels_.device, drops_, grid.balls().size());
    counter_.clear();
    kernels_.shape_drops(grid.balls().size(), grid.cells(), spacing_, float(crowd), grid.starts(),
                         grid.balls(), grid.tags(), counter_, drops_);
    drop_count_ = counter_.at(0);
}

void Liquid::splat(const R::View& view, bool naming, Buffer<std::uint32_t>& owners) {
    R::Splatting splatting = kernels_.splatting(drop_count_, 3);
    splatting.naming = int(naming);
    kernels_.splat_drops(drop_count_ << splatting.lane_bits, view, splatting, spacing_, drops_,
                         rough_, owners);
}

void Liquid::name_drops(const R::View& view, Buffer<std::uint32_t>& owners) {
    owners.clear();
    splat(view, true, owners);
}

void Liquid::draw_depth(const R::View& view) {
    const std::size_t pixels = std::size_t(view.width) * std::size_t(view.height);
    for (auto* image : {&rough_, &between_, &smooth_}) resize(kernels_.device, *image, pixels);
    rough_.clear();
    splat(view, false, counter_);
    const Buffer<std::uint32_t>* from = &rough_;
    for (const Smoothing& sweep : sweeps) {
        Buffer<std::uint32_t>& to = from == &between_ ? smooth_ : between_;
        kernels_.smooth_depth(pixels, view, sweep.x, sweep.y, sweep.radius * spacing_, spacing_,
                              *from, to);
        from = &to;
    }
}

void Liquid::load_film(const R::View& view, float focus) {
    const float wanted = texel_in_spacings * spacing_ * R::pixels_per_metre(view, focus);
    const int texel = R::whole_within(wanted + 0.5F, 1, 256);
    film_ = {1 / float(texel), film_border, view.width / texel + 2 * film_border,
             view.height / texel + 2 * film_border};
    const ImageFormat format = film_format(film_.width, film_.height);
    if (format == developed_.format()) return;
    for (DeviceImage* image : {&developed_, &thicknesses_, &tints_})
        *image = DeviceImage(kernels_.device, format);
    resize(kernels_.device, sums_, format.samples());
    resize(kernels_.device, tint_sums_, format.samples());
}

void Liquid::expose(const R::View& view, float focus, const SphereGrid& grid, const Paint& paint) {
    load_film(view, focus);
    sums_.clear();
    if (paint.tinted) tint_sums_.clear();
    kernels_.splat_thickness(grid.balls().size(), view, film_, grid.cells(), spacing_,
                             grid.starts(), grid.balls(), sums_);
    kernels_.splat_tints(drop_count_, view, film_, spacing_, paint.scale, int(paint.tinted), drops_,
                         rough_, paint.points.tags, paint.points.values, paint.materials,
                         paint.colours, sums_, tint_sums_);
    const auto develop = [&](const Buffer<std::uint32_t>& sums, DeviceImage& image) {
        kernels_.develop_film(sums.size(), sums, developed_.samples<float>());
        blur_.run(developed_, image);
    };
    develop(sums_, thicknesses_);
    if (paint.tinted) develop(tint_sums_, tints_);
}

}  // namespace springtide
