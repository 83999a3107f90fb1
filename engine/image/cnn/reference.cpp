#include "engine/image/cnn/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/base/errors.hpp"

namespace springtide::upscaling {
namespace {

// Rows of the result that are made at a time, so that a large picture fits in memory.
constexpr long band_rows = 128;

struct Plane {
    Plane(long columns, long rows, double value = 0)
        : width(columns), height(rows), values(std::size_t(columns * rows), value) {}
    double& at(long x, long y) { return values[std::size_t(y * width + x)]; }
    [[nodiscard]] double nearest(long x, long y) const {
        return values[std::size_t(std::clamp(y, 0L, height - 1) * width +
                                  std::clamp(x, 0L, width - 1))];
    }

    long width;
    long height;
    std::vector<double> values;
};
using Planes = std::vector<Plane>;

template <class Value>
Plane plane_of(long width, long height, Value value_at) {
    Plane plane(width, height);
    for (long y = 0; y < height; ++y) {
        for (long x = 0; x < width; ++x) plane.at(x, y) = value_at(x, y);
    }
    return plane;
}

Plane correlate(const Layer& layer, std::uint32_t output, const Planes& inputs) {
    const long pitch = inputs[0].width;
    Plane sum(pitch - layer.width + 1, inputs[0].height - layer.height + 1, layer.bias(output));
    for (std::uint32_t input = 0; input < layer.inputs; ++input) {
        for (std::uint32_t row = 0; row < layer.height; ++row) {
            for (std::uint32_t column = 0; column < layer.width; ++column) {
                const double weight = layer.weight(output, input, row, column);
                const double* const shifted = inputs[input].values.data() + row * pitch + column;
                for (long y = 0; y < sum.height; ++y) {
                    for (long x = 0; x < sum.width; ++x)
                        sum.at(x, y) += weight * shifted[y * pitch + x];
                }
            }
        }
    }
    return sum;
}

Planes through(const Layers& layers, Planes planes) {
    for (const Layer& layer : layers) {
        Planes next;
        for (std::uint32_t output = 0; output < layer.outputs; ++output) {
            for (double& value : next.emplace_back(correlate(layer, output, planes)).values) {
                if (value < 0 && &layer != &layers.back()) value *= leak;
            }
        }
        planes = std::move(next);
    }
    return planes;
}

Planes by_network(const Layers& layers, long scale, const Planes& planes) {
    const Margin margin = margin_of(layers);
    const long width = scale * planes[0].width;
    const long height = scale * planes[0].height;
    Planes result(planes.size(), Plane(width, height));
    for (long top = 0; top < height; top += band_rows) {
        const long rows = std::min(band_rows, height - top);
        Planes band;
        for (const Plane& plane : planes) {
            band.push_back(
                plane_of(width + 2L * margin.x, rows + 2L * margin.y, [&](long x, long y) {
                    return plane.nearest((x - margin.x) / scale, (top + y - margin.y) / scale);
                }));
        }
        band = through(layers, std::move(band));
        for (std::size_t k = 0; k < band.size(); ++k)
            std::ranges::copy(band[k].values, &result[k].at(0, top));
    }
    return result;
}

// Keys (1981), with OpenCV's choice of a.
double cubic(double distance) {
    const double a = -0.75;
    const double t = std::abs(distance);
    if (t <= 1) return ((a + 2) * t - (a + 3)) * t * t + 1;
    return t < 2 ? a * (((t - 5) * t + 8) * t - 4) : 0;
}

Plane bicubic(const Plane& plane, long scale) {
    return plane_of(scale * plane.width, scale * plane.height, [&](long x, long y) {
        const double u = (double(x) + 0.5) / double(scale) - 0.5;
        const double v = (double(y) + 0.5) / double(scale) - 0.5;
        double sum = 0;
        for (long j = y / scale - 2; j <= y / scale + 2; ++j) {
            for (long i = x / scale - 2; i <= x / scale + 2; ++i)
                sum += cubic(u - double(i)) * cubic(v - double(j)) * plane.nearest(i, j);
        }
        return sum;
    });
}

Plane mix(const Planes& planes, std::array<double, 3> shares) {
    return plane_of(planes[0].width, planes[0].height, [&](long x, long y) {
        return shares[0] * planes[0].nearest(x, y) + shares[1] * planes[1].nearest(x, y) +
               shares[2] * planes[2].nearest(x, y);
    });
}

Planes colours_by(const Layers& layers, long scale, const Planes& colours) {
    // BT.601. The chroma planes are B - Y and R - Y, as their scale does not matter here.
    const double red = 0.299;
    const double blue = 0.114;
    const double green = 1 - red - blue;
    if (layers.front().inputs == colours.size()) return by_network(layers, scale, colours);
    if (colours.size() == 1)
        return {mix(by_network(layers, scale, Planes(3, colours[0])), {red, green, blue})};
    const Planes parts{by_network(layers, scale, {mix(colours, {red, green, blue})})[0],
                       bicubic(mix(colours, {-red, -green, 1 - blue}), scale),
                       bicubic(mix(colours, {1 - red, -green, -blue}), scale)};
    return {mix(parts, {1, 0, 1}), mix(parts, {1, -blue / green, -red / green}),
            mix(parts, {1, 1, 0})};
}

double in_range(double value) { return value > 0 ? std::min(value, 1.0) : 0; }

}  // namespace

ImageFormat result_format(const ImageFormat& input, bool doubling, const std::string& place) {
    if (!input.is_picture()) {
        throw InputError(place,
                         "it needs a picture, not the planes of a colour or wavelet transform. Put "
                         "the inverse before it.");
    }
    ImageFormat result = as_unit_reals(input);
    if (doubling) {
        result.width *= 2;
        result.height *= 2;
    }
    check_image_size(result.width, result.height, place);
    return result;
}

ExactImage run_exactly(const Layers& layers, bool doubling, const ExactImage& picture) {
    const ImageFormat& format = picture.format;
    const long scale = doubling ? 2 : 1;
    const auto channel = [&](long k) {
        return plane_of(format.width, format.height, [&](long x, long y) {
            const auto index = std::size_t((y * format.width + x) * format.channels + k);
            return in_range(picture.values[index] / format.white());
        });
    };
    Planes planes = colours_by(
        layers, scale,
        format.channels < 3 ? Planes{channel(0)} : Planes{channel(0), channel(1), channel(2)});
    if (format.has_alpha()) planes.push_back(bicubic(channel(format.channels - 1), scale));

    ExactImage result{result_format(format, doubling, "the network"), {}};
    result.values.resize(result.format.samples());
    for (std::size_t k = 0; k < result.values.size(); ++k)
        result.values[k] = in_range(planes[k % planes.size()].values[k / planes.size()]);
    return result;
}

}  // namespace springtide::upscaling
