#include "studies/pictures/filming.hpp"

#include <fmt/format.h>

#include "engine/image/render/legend.hpp"
#include "engine/io/image/image_file.hpp"
#include "engine/io/text/readable.hpp"

namespace springtide {
namespace {

void widen(std::optional<Interval>& range, const std::optional<Interval>& more) {
    if (!range || !more) {
        range = range ? range : more;
        return;
    }
    range = {std::min(range->least, more->least), std::max(range->most, more->most)};
}

// What leaves a container, or falls off a floor, should not drag the camera after it.
Bounds worth_following(const Scenery& scenery, const Bounds& bounds) {
    if (scenery.walls() == 0 || bounds.isEmpty()) return bounds;
    if (scenery.count_of(PartKind::container) > 0) return {};
    const Vector room = Vector::Constant(scenery.bounds.diagonal().norm() / 2);
    const Vector low = scenery.bounds.min() - room.cwiseProduct(Vector(1, 1, 0.2));
    const Vector high = scenery.bounds.max() + room;
    return {bounds.min().cwiseMax(low).cwiseMin(high), bounds.max().cwiseMax(low).cwiseMin(high)};
}

}  // namespace

std::filesystem::path default_folder_for(const std::filesystem::path& run) {
    return run.parent_path() / run.stem().concat("_frames") / "";
}

void widen_ranges(Survey& seen, const Survey& now) {
    widen(seen.field, now.field);
    widen(seen.strain, now.strain);
}

Look with_ranges(Look look, const Survey& seen) {
    if (!look.range && seen.field) look.range = rounded_out(*seen.field);
    if (!look.strain_range && seen.strain) look.strain_range = about_zero(*seen.strain);
    return look;
}

Filming::Filming(ComputeDevice& device, Scenery scenery, const Script& script)
    : script_(script),
      renderer_(device, std::move(scenery)),
      chain_(device, script.passes, script.pass_options, [this](const ImageFormat& result) {
          const OutputKind kind = output_kind(script_.output.path);
          return format_in_file(result,
                                kind == OutputKind::picture ? script_.output.path : "frame.png", 8);
      }) {
    check_settings(script.settings, renderer_.scenery());
    Look& look = script_.settings.look;
    look.alpha = false;
    format_ =
        chain_.prepare(as_levels({.width = look.width, .height = look.height, .channels = 3}, 8));
    if (!script.output.path.empty()) output_ = std::make_unique<PictureOutput>(script.output);
    seen_.bounds = renderer_.scenery().bounds;
}

void Filming::make_room() {
    const Survey& now = renderer_.survey(script_.settings.look);
    seen_.bounds.extend(worth_following(renderer_.scenery(), now.bounds));
    widen_ranges(seen_, now);
}

Camera Filming::camera() const {
    return framing(renderer_.scenery(), seen_.bounds, script_.settings.look,
                   script_.settings.viewpoint);
}

Look Filming::look() const { return with_ranges(script_.settings.look, seen_); }

void Filming::shoot(std::size_t number) {
    output_->add(number, chain_.run(renderer_.draw(camera(), look())).download());
    ++pictures_;
}

std::string Filming::summary() const {
    const std::string path = script_.output.path.string();
    if (pictures_ == 0) return "No picture was made.";
    if (pictures_ == 1 || output_kind(script_.output.path) == OutputKind::picture)
        return fmt::format("The picture, {}×{}, is in {}", format_.width, format_.height, path);
    return fmt::format("The {} pictures, {}×{}, are in {}", with_commas(pictures_), format_.width,
                       format_.height, path);
}

}  // namespace springtide
