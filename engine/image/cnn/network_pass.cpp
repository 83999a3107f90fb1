#include "engine/image/cnn/network_pass.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/errors.hpp"
#include "engine/image/cnn/reference.hpp"
#include "engine/image/cnn/steps.hpp"
#include "engine/io/text/readable.hpp"

namespace springtide {
namespace upscaling {
namespace {

using std::uint32_t;

// The steps take turns to write to two arrays. These are their sizes, in floats.
using Room = std::array<std::size_t, 2>;

std::size_t bytes_of(const Room& room) { return (room[0] + room[1]) * sizeof(float); }

// As even as the tiles of at most this side can be.
uint32_t tile_side(uint32_t length, uint32_t longest) {
    const uint32_t tiles = Source::pieces_of(length, round_up_to(longest, tile_grain));
    return std::min(round_up_to(Source::pieces_of(length, tiles), tile_grain), length);
}

class NetworkPass final : public Pass {
  public:
    NetworkPass(ComputeDevice& device, const Layers& layers, Settings settings)
        : device_(device),
          settings_(std::move(settings)),
          channels_(layers.front().inputs),
          margin_(margin_of(layers)),
          operations_(operations_per_pixel(layers)),
          steps_(steps_for(device, layers, settings_.method)),
          cut_(device, kernels::program<kernels::Cnn>(), "cut_tile"),
          paste_(device, kernels::program<kernels::Cnn>(), "paste_tile") {}

    [[nodiscard]] ImageFormat wants(const ImageFormat& offered) const override {
        return offered.is_picture() ? as_unit_reals(offered) : offered;
    }

    ImageFormat prepare(const ImageFormat& input) override {
        result_ = result_format(input, settings_.doubling, settings_.place);
        scratch_.clear();
        const uint32_t side = settings_.block_size ? *settings_.block_size : automatic_side();
        const Room room = cut_into(side == 0 ? longest_image_side : side);
        if (bytes_of(room) > device_.info().memory) {
            throw InputError(
                settings_.place,
                fmt::format("tiles of {}×{} need {}, but the device has {}. Give a smaller "
                            "--block-size, or none.",
                            tile_width_, tile_height_, in_bytes(bytes_of(room)),
                            in_bytes(device_.info().memory)));
        }
        for (const std::size_t floats : room) scratch_.emplace_back(device_, floats);
        return result_;
    }

    void run(const DeviceImage& input, DeviceImage& output) override {
        for (uint32_t top = 0; top < result_.height; top += tile_height_) {
            for (uint32_t left = 0; left < result_.width; left += tile_width_)
                run_tile(left, top, input, output);
        }
    }

    [[nodiscard]] PassCost cost() const override {
        return {.operations = operations_ * double(result_.pixels()),
                .peak = in_half_precision(settings_.method) ? tensor_peak(device_.info()) : 0};
    }

  private:
    Room cut_into(uint32_t side) {
        tile_width_ = tile_side(result_.width, std::min(side, longest_image_side));
        tile_height_ = tile_side(result_.height, std::min(side, longest_image_side));
        const auto values = [](const Extent& extent) {
            return Source::place_in(extent, extent.planes, 0, 0);
        };
        const auto shapes = shapes_for(steps_, channels_, tile_width_, tile_height_);
        Room room{values(shapes.front().from), 0};
        for (std::size_t k = 0; k < steps_.size(); ++k) {
            std::size_t& floats = room.at((k + 1) % 2);
            floats = std::max(floats, values(shapes[k].to) * steps_[k].form.value_bytes / 4);
        }
        return room;
    }

    // A GPU gains from large tiles, and a CPU from ones that its caches nearly hold.
    uint32_t automatic_side() {
        const DeviceInfo& info = device_.info();
        const std::size_t budget = std::min(info.memory / 8, std::size_t{4} << 30U);
        uint32_t side = info.gpu ? 4096 : (info.units > 8 ? 512 : 256);
        while (side > 64 && bytes_of(cut_into(side)) > budget) side /= 2;
        return side;
    }

    void run_tile(uint32_t left, uint32_t top, const DeviceImage& input, DeviceImage& output) {
        const uint32_t width = std::min(tile_width_, result_.width - left);
        const uint32_t height = std::min(tile_height_, result_.height - top);
        const auto shapes = shapes_for(steps_, channels_, width, height);
        const auto corner = [&](Margin margin) {
            const ImageFormat& format = input.format();
            return Source::TilePlace{format.width,
                                     format.height,
                                     format.channels,
                                     uint32_t(settings_.doubling),
                                     int(left) - int(margin.x),
                                     int(top) - int(margin.y)};
        };
        const Extent& padded = shapes.front().from;
        cut_(std::size_t(padded.width) * padded.height, corner(margin_), padded,
             input.samples<float>(), scratch_[0]);
        for (std::size_t k = 0; k < steps_.size(); ++k) {
            const Step& step = steps_[k];
            step.kernel(step.launch(shapes[k].to), shapes[k], step.weights, scratch_[k % 2],
                        scratch_[(k + 1) % 2]);
        }
        paste_(std::size_t(width) * height, corner({}), shapes.back().to, width,
               input.samples<float>(), scratch_[steps_.size() % 2], output.samples<float>());
    }

    ComputeDevice& device_;
    Settings settings_;
    uint32_t channels_;
    Margin margin_;
    double operations_;
    std::vector<Step> steps_;
    Kernel<decltype(Source::cut_tile)> cut_;
    Kernel<decltype(Source::paste_tile)> paste_;

    ImageFormat result_;
    uint32_t tile_width_ = 0;
    uint32_t tile_height_ = 0;
    std::vector<Buffer<float>> scratch_;
};

struct Asked {
    bool doubling;
    bool single_precision;
    Layers layers;
};

Asked read_request(const PassRequest& request) {
    request.allow({"model", "precision"});
    return {request.name == "upscale", request.choice("precision", {"half", "single"}) == 1U,
            read_layers(request.file("model"))};
}

}  // namespace

std::unique_ptr<Pass> pass_of(ComputeDevice& device, const Layers& layers,
                              const Settings& settings) {
    return std::make_unique<NetworkPass>(device, layers, settings);
}

}  // namespace upscaling

std::unique_ptr<Pass> make_network_pass(ComputeDevice& device, const PassRequest& request,
                                        const PassOptions& options) {
    const upscaling::Asked asked = upscaling::read_request(request);
    std::vector<upscaling::Method> methods = upscaling::methods_for(device, asked.layers);
    if (asked.single_precision) std::erase_if(methods, upscaling::in_half_precision);
    return upscaling::pass_of(device, asked.layers,
                              {methods.front(), asked.doubling, options.block_size, request.text});
}

ReferencePass make_reference_network_pass(const PassRequest& request) {
    return
        [asked = upscaling::read_request(request), place = request.text](const ExactImage& image) {
            upscaling::result_format(image.format, asked.doubling, place);
            return upscaling::run_exactly(asked.layers, asked.doubling, image);
        };
}

}  // namespace springtide
