// Takes a series of pictures with a steady camera and steady colours, and writes them.
#pragma once

#include "engine/image/film/picture_output.hpp"
#include "engine/image/passes/chain.hpp"
#include "engine/image/render/renderer.hpp"
#include "studies/pictures/settings.hpp"

namespace springtide {

struct Script {
    RenderSettings settings;
    std::vector<PassRequest> passes;
    PassOptions pass_options;
    OutputRequest output;
};

// NAME_frames beside NAME.h5.
std::filesystem::path default_folder_for(const std::filesystem::path& run);

// The ranges of the colour bars only widen, so that a colour keeps its meaning between pictures.
void widen_ranges(Survey& seen, const Survey& now);
// Gives the look those ranges, where it has none of its own.
Look with_ranges(Look look, const Survey& seen);

class Filming {
  public:
    // Throws InputError, with nothing written, if the script cannot be followed.
    Filming(ComputeDevice& device, Scenery scenery, const Script& script);

    [[nodiscard]] Renderer& renderer() { return renderer_; }

    // Widens the view and the colour bars to hold the state that the renderer has. They never
    // narrow.
    void make_room();
    void shoot(std::size_t number);
    void finish(bool whole = true) { output_->finish(whole); }

    // What a run that is resumed needs, to go on with the same view and colours.
    [[nodiscard]] const Survey& seen() const { return seen_; }
    void go_on_from(const Survey& seen) { seen_ = seen; }

    [[nodiscard]] std::size_t pictures() const { return pictures_; }
    [[nodiscard]] const ImageFormat& format() const { return format_; }
    [[nodiscard]] Camera camera() const;
    [[nodiscard]] Look look() const;
    // Such as "The 3 pictures are in frames."
    [[nodiscard]] std::string summary() const;

  private:
    Script script_;
    Renderer renderer_;
    Chain chain_;
    ImageFormat format_;
    std::unique_ptr<PictureOutput> output_;
    Survey seen_;
    std::size_t pictures_ = 0;
};

}  // namespace springtide
