// The passes that convolve an image.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/image/passes/pass_kernels.hpp"

namespace springtide {
namespace {

// One sweep of a convolution through an image of reals.
class Sweep {
  public:
    Sweep(ComputeDevice& device, const ImageFormat& format, const FilterWeights& weights)
        : weights_(device, flipped_by_columns(weights)), shape_{int(format.width),
                                                                int(format.height),
                                                                int(format.channels),
                                                                weights.width,
                                                                weights.height,
                                                                0} {
        const int reach = weights.width / 2 * shape_.channels;
        std::size_t samples_in_group = PassRecords::GROUP_SIZE;
        std::size_t rows_in_group = PassRecords::FILTER_RUN;
        if (reach > 0 && reach <= PassRecords::SMALL_FILTER_REACH && weights.height > 1 &&
            weights.height <= PassRecords::SMALL_FILTER_HEIGHT) {
            kernel_.emplace(PASS_KERNEL(convolve_small));
        } else if (weights.height == 1 && reach <= PassRecords::ROW_FILTER_REACH) {
            kernel_.emplace(PASS_KERNEL(convolve_rows));
            samples_in_group = rows_in_group * format.channels *
                               kernels::PassSource::runs_in_group(shape_.channels);
            rows_in_group = 1;
        } else {
            kernel_.emplace(PASS_KERNEL(convolve));
        }
        const std::size_t across =
            rounded_up_quotient(std::size_t(format.width) * format.channels, samples_in_group);
        shape_.groups_across = std::uint32_t(across);
        launch_ = in_batches(rounded_up_quotient(format.height, rows_in_group),
                             across * PassRecords::GROUP_SIZE);
    }

    void operator()(const DeviceImage& from, DeviceImage& to) const {
        kernel_.value()(launch_, from.samples<float>(), to.samples<float>(), weights_, shape_);
    }

  private:
    static std::vector<float> flipped_by_columns(const FilterWeights& weights) {
        std::vector<float> flipped;
        for (int column = weights.width; column-- > 0;) {
            for (int row = weights.height; row-- > 0;)
                flipped.push_back(float(weights.values[row * weights.width + column]));
        }
        return flipped;
    }

    std::optional<Kernel<decltype(kernels::PassSource::convolve)>> kernel_;
    Buffer<float> weights_;
    PassRecords::FilterShape shape_;
    Launch launch_{0};
};

std::vector<double> gaussian_weights(double sigma) {
    const auto radius = std::size_t(std::ceil(4 * sigma));
    std::vector<double> weights(2 * radius + 1, 1);
    for (std::size_t k = 1; k <= radius; ++k)
        weights[radius - k] = weights[radius + k] = std::exp(-std::pow(double(k) / sigma, 2) / 2);
    const double scale = 1 / std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight *= scale;
    return weights;
}

// Both axes of a symmetric filter in one sweep, on a device with tiles.
class TiledBlur {
  public:
    TiledBlur(ComputeDevice& device, const ImageFormat& format, const std::vector<double>& weights)
        : kernel_(PASS_KERNEL(blur_in_tiles)) {
        const std::size_t radius = weights.size() / 2;
        for (std::size_t k = 0; k <= radius; ++k) blur_.weights[k] = float(weights[radius + k]);
        blur_.radius = int(radius);
        blur_.width = int(format.width);
        blur_.height = int(format.height);
        blur_.channels = int(format.channels);
        blur_.groups_across = std::uint32_t(
            rounded_up_quotient(format.width, kernels::PassSource::blurred_pixels(blur_.channels)));
    }

    void operator()(const DeviceImage& from, DeviceImage& to) const {
        const std::size_t groups =
            rounded_up_quotient(blur_.height, PassRecords::BLUR_RUN) * blur_.groups_across;
        kernel_(groups * PassRecords::GROUP_SIZE, from.samples<float>(), to.samples<float>(),
                blur_);
    }

  private:
    Kernel<decltype(kernels::PassSource::blur_in_tiles)> kernel_;
    PassRecords::Blur blur_{};
};

class FilterPass final : public DefinedPass {
  public:
    using DefinedPass::DefinedPass;

    ImageFormat prepare(const ImageFormat& input) override {
        sweeps_.clear();
        blur_.reset();
        between_.reset();
        if (definition_.kind != PassKind::gaussian) {
            operations_ = 2 * double(definition_.weights.values.size() * input.samples());
            sweeps_.emplace_back(device_, input, definition_.weights);
            return input;
        }
        const std::vector<double> bell = gaussian_weights(definition_.sigma);
        operations_ = 4 * double(bell.size() * input.samples());
        if (bell.size() / 2 <= PassRecords::BLUR_RADIUS && has_tiled_passes(device_)) {
            blur_.emplace(device_, input, bell);
            return input;
        }
        between_.emplace(device_, input);
        sweeps_.emplace_back(device_, input, FilterWeights{1, int(bell.size()), bell});
        sweeps_.emplace_back(device_, input, FilterWeights{int(bell.size()), 1, bell});
        return input;
    }

    void run(const DeviceImage& input, DeviceImage& output) override {
        if (blur_) return (*blur_)(input, output);
        sweeps_.front()(input, between_ ? *between_ : output);
        if (between_) sweeps_.back()(*between_, output);
    }

  private:
    std::optional<TiledBlur> blur_;
    std::vector<Sweep> sweeps_;
    std::optional<DeviceImage> between_;
};

}  // namespace

std::unique_ptr<Pass> make_filter_pass(ComputeDevice& device, PassDefinition definition) {
    return std::make_unique<FilterPass>(device, std::move(definition));
}

}  // namespace springtide
