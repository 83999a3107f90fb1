// The passes that read a pixel's neighbours: convolutions and wavelets.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/image/passes/pass_kernels.hpp"

namespace springtide {
namespace {

std::size_t rounded_up_quotient(std::size_t count, std::size_t by) { return (count + by - 1) / by; }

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

class FilterPass final : public DefinedPass {
  public:
    using DefinedPass::DefinedPass;

    ImageFormat prepare(const ImageFormat& input) override {
        std::vector<FilterWeights> filters{definition_.weights};
        if (definition_.kind == PassKind::gaussian) {
            const std::vector<double> bell = gaussian_weights(definition_.sigma);
            filters = {{1, int(bell.size()), bell}, {int(bell.size()), 1, bell}};
            between_.emplace(device_, input);
        }
        sweeps_.clear();
        operations_ = 0;
        for (const FilterWeights& weights : filters) {
            sweeps_.emplace_back(device_, input, weights);
            operations_ += 2 * double(weights.values.size() * input.samples());
        }
        return input;
    }

    void run(const DeviceImage& input, DeviceImage& output) override {
        sweeps_.front()(input, between_ ? *between_ : output);
        if (between_) sweeps_.back()(*between_, output);
    }

  private:
    std::vector<Sweep> sweeps_;
    std::optional<DeviceImage> between_;
};

class WaveletPass final : public DefinedPass {
  public:
    WaveletPass(ComputeDevice& device, PassDefinition definition)
        : DefinedPass(device, std::move(definition)),
          inverse_(definition_.kind == PassKind::wavelet_inverse),
          lift_columns_(PASS_KERNEL(lift_columns)),
          lift_rows_(PASS_KERNEL(lift_rows)) {}

    ImageFormat prepare(const ImageFormat& input) override {
        const ImageFormat output = definition_.gives(input);
        const Decomposition wavelet = definition_.decomposition(input);
        const ImageFormat& bands = inverse_ ? input : output;
        between_.emplace(device_, bands);
        conversion_.reset();
        words_.reset();
        if (input.sample != output.sample) {
            conversion_ = make_conversion(device_, output, 1);
            conversion_->prepare(input);
            if (inverse_) words_.emplace(device_, bands);
        }
        levels_.clear();
        PassRecords::Lifting level{int(input.width),
                                   int(input.height),
                                   int(input.channels),
                                   int(input.width * input.channels),
                                   int(wavelet.filter == WaveletFilter::nine_seven),
                                   int(inverse_)};
        for (int k = 0; k < wavelet.levels; ++k) {
            levels_.push_back(level);
            level.width = (level.width + 1) / 2;
            level.height = (level.height + 1) / 2;
        }
        if (inverse_) std::reverse(levels_.begin(), levels_.end());
        return output;
    }

    void run(const DeviceImage& input, DeviceImage& output) override {
        DeviceImage& between = between_.value();
        DeviceImage& result = words_ ? *words_ : output;
        const DeviceImage* coarse = &input;  // where the corner that is being worked on lies
        if (conversion_ && !inverse_) {
            conversion_->run(input, output);
            coarse = &output;
        }
        for (const PassRecords::Lifting& level : levels_) {
            const auto width = std::size_t(level.width);
            const auto height = std::size_t(level.height);
            const Launch columns =
                in_batches(rounded_up_quotient(height, 2 * std::size_t{PassRecords::LIFTED_PAIRS}),
                           width * level.channels);
            const Launch rows = in_batches(height, (width + 1) / 2 * level.channels);
            if (inverse_) {
                lift_rows_(rows, input, *coarse, between, level);
                lift_columns_(columns, between, result, level);
            } else {
                lift_columns_(columns, *coarse, between, level);
                lift_rows_(rows, between, between, result, level);
            }
            coarse = &result;
        }
        if (conversion_ && inverse_) conversion_->run(result, output);
    }

  private:
    bool inverse_;
    Kernel<decltype(kernels::PassSource::lift_columns)> lift_columns_;
    Kernel<decltype(kernels::PassSource::lift_rows)> lift_rows_;
    std::vector<PassRecords::Lifting> levels_;
    std::unique_ptr<Pass> conversion_;  // between a picture's samples and the words that are lifted
    std::optional<DeviceImage> between_;
    std::optional<DeviceImage> words_;
};

}  // namespace

std::unique_ptr<Pass> make_filter_pass(ComputeDevice& device, PassDefinition definition) {
    return std::make_unique<FilterPass>(device, std::move(definition));
}

std::unique_ptr<Pass> make_wavelet_pass(ComputeDevice& device, PassDefinition definition) {
    return std::make_unique<WaveletPass>(device, std::move(definition));
}

}  // namespace springtide
