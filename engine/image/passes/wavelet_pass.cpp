// The wavelet transform and its inverse, level by level.
#include <algorithm>

#include "engine/image/passes/pass_kernels.hpp"

namespace springtide {
namespace {

class WaveletPass final : public DefinedPass {
  public:
    WaveletPass(ComputeDevice& device, PassDefinition definition)
        : DefinedPass(device, std::move(definition)),
          inverse_(definition_.kind == PassKind::wavelet_inverse),
          lift_columns_(PASS_KERNEL(lift_columns)),
          lift_rows_(PASS_KERNEL(lift_rows)) {
        if (!has_tiled_passes(device)) return;
        lift_in_tiles_.emplace(PASS_KERNEL(lift_in_tiles));
        unlift_in_tiles_.emplace(PASS_KERNEL(unlift_in_tiles));
    }

    ImageFormat prepare(const ImageFormat& input) override {
        const ImageFormat output = definition_.gives(input);
        const Decomposition wavelet = definition_.decomposition(input);
        const ImageFormat& bands = inverse_ ? input : output;
        levels_.clear();
        PassRecords::Lifting level{int(input.width),
                                   int(input.height),
                                   int(input.channels),
                                   int(input.width * input.channels),
                                   int(wavelet.filter == WaveletFilter::nine_seven),
                                   int(inverse_)};
        tiled_ = lift_in_tiles_.has_value();
        for (int k = 0; k < wavelet.levels; ++k) {
            levels_.push_back(level);
            tiled_ &= level.width > 1 && level.height > 1;
            level.width = (level.width + 1) / 2;
            level.height = (level.height + 1) / 2;
        }
        between_.emplace(device_, bands);
        conversion_.reset();
        words_.reset();
        if (input.sample != output.sample) {
            conversion_ = make_conversion(device_, output, 1);
            conversion_->prepare(input);
            if (inverse_ || tiled_) words_.emplace(device_, bands);
        }
        return output;
    }

    void run(const DeviceImage& input, DeviceImage& output) override {
        DeviceImage& words = words_ ? *words_ : output;
        if (inverse_) {
            for (std::size_t k = levels_.size(); k-- > 0;)
                tiled_ ? unlift_in_tiles(k, input, words) : unlift_by_axes(k, input, words);
            if (conversion_) conversion_->run(words, output);
            return;
        }
        if (conversion_) conversion_->run(input, words);
        const DeviceImage& image = conversion_ ? words : input;
        for (std::size_t k = 0; k < levels_.size(); ++k)
            tiled_ ? lift_in_tiles(k, image, output) : lift_by_axes(k, image, output);
    }

  private:
    using Level = PassRecords::Lifting;

    static Launch over_columns(const Level& level) {
        return in_batches(
            rounded_up_quotient(level.height, 2 * std::size_t{PassRecords::LIFTED_PAIRS}),
            std::size_t(level.width) * level.channels);
    }

    static Launch over_rows(const Level& level) {
        return in_batches(level.height, rounded_up_quotient(level.width, 2) * level.channels);
    }

    // Each of these four does level k, where 0 is the finest.
    void lift_by_axes(std::size_t k, const DeviceImage& image, DeviceImage& bands) {
        DeviceImage& between = between_.value();
        lift_columns_(over_columns(levels_[k]), k == 0 ? image : bands, between, levels_[k]);
        lift_rows_(over_rows(levels_[k]), between, between, bands, levels_[k]);
    }

    void unlift_by_axes(std::size_t k, const DeviceImage& bands, DeviceImage& image) {
        DeviceImage& between = between_.value();
        lift_rows_(over_rows(levels_[k]), bands, is_last(k) ? bands : image, between, levels_[k]);
        lift_columns_(over_columns(levels_[k]), between, image, levels_[k]);
    }

    void lift_in_tiles(std::size_t k, const DeviceImage& image, DeviceImage& bands) {
        DeviceImage& between = between_.value();
        lift_in_tiles_.value()(over_tiles(k), k == 0 ? image : between,
                               is_last(k) ? bands : between, bands, levels_[k], tiles_of(k));
    }

    void unlift_in_tiles(std::size_t k, const DeviceImage& bands, DeviceImage& image) {
        DeviceImage& between = between_.value();
        unlift_in_tiles_.value()(over_tiles(k), is_last(k) ? bands : between, bands,
                                 k == 0 ? image : between, levels_[k], tiles_of(k));
    }

    [[nodiscard]] bool is_last(std::size_t k) const { return k + 1 == levels_.size(); }

    // Tiles cannot work in place. So the corners between the first level and the last take turns in
    // the upper half of `between_` and in the rows below that.
    [[nodiscard]] PassRecords::LiftedTiles tiles_of(std::size_t k) const {
        const auto start_of = [&](std::size_t corner) {
            const bool lower = corner > 0 && corner < levels_.size() && corner % 2 == 0;
            return lower ? levels_[1].height * levels_[1].pitch : 0;
        };
        const int pixels = kernels::PassSource::pixels_of_tile(levels_[k]);
        return {start_of(k), start_of(k + 1),
                std::uint32_t(rounded_up_quotient(levels_[k].width, pixels))};
    }

    [[nodiscard]] Launch over_tiles(std::size_t k) const {
        return rounded_up_quotient(levels_[k].height, PassRecords::LIFTED_ROWS) *
               tiles_of(k).groups_across * PassRecords::LIFTED_TILE;
    }

    bool inverse_;
    Kernel<decltype(kernels::PassSource::lift_columns)> lift_columns_;
    Kernel<decltype(kernels::PassSource::lift_rows)> lift_rows_;
    std::optional<Kernel<decltype(kernels::PassSource::lift_in_tiles)>> lift_in_tiles_;
    std::optional<Kernel<decltype(kernels::PassSource::unlift_in_tiles)>> unlift_in_tiles_;
    bool tiled_ = false;
    std::vector<Level> levels_;
    std::unique_ptr<Pass> conversion_;  // between a picture's samples and the words that are lifted
    std::optional<DeviceImage> between_;
    std::optional<DeviceImage> words_;
};

}  // namespace

std::unique_ptr<Pass> make_wavelet_pass(ComputeDevice& device, PassDefinition definition) {
    return std::make_unique<WaveletPass>(device, std::move(definition));
}

}  // namespace springtide
