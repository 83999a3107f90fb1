#include "engine/image/cnn/steps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/image/cnn/packing.hpp"
#include "kernels/image/cnn/sizes.hpp"

namespace springtide::upscaling {
namespace {

using std::uint32_t;

std::size_t pieces(uint32_t count, uint32_t piece) { return Source::pieces_of(count, piece); }

// Each item is work enough for a CPU thread.
Launch coarse(std::size_t items) {
    Launch launch(items);
    launch.batch = 1;
    return launch;
}

Launch by_rows(const Extent& to) { return coarse(to.height); }

class Planner {
  public:
    Planner(ComputeDevice& device, const Layers& layers, Method method)
        : device_(device), layers_(layers), method_(method), last_(layers.size() - 1) {}

    std::vector<Step> plan() && {
        for (std::size_t k = 0; k <= last_; ++k) {
            if (method_ == Method::warpgroups && fuse_with_next(k)) {
                ++k;
            } else if (in_half_precision(method_)) {
                add_in_halves(k);
            } else if (method_ == Method::vectors) {
                add_in_vectors(k);
            } else if (method_ == Method::groups && k != 0) {
                add_in_groups(k);
            } else {
                add_direct(k);
            }
        }
        steps_.back().form.slope = 1;
        return std::move(steps_);
    }

  private:
    [[nodiscard]] Padded padded(std::size_t k) const {
        const uint32_t multiple = method_ == Method::direct ? 1 : 32;
        const Layer& layer = layers_[k];
        return {layer, round_up_to(layer.inputs, k == 0 ? 1 : multiple),
                round_up_to(layer.outputs, k == last_ ? 1 : multiple)};
    }

    void add(const char* name, const Packed& weights, const StepForm& form,
             std::function<Launch(const Extent&)> launch) {
        steps_.push_back({{device_, kernels::program<kernels::Cnn>(), name},
                          {device_, weights},
                          form,
                          std::move(launch)});
    }

    void add_direct(std::size_t k) {
        add("direct_layer", pack_direct(padded(k), Source::direct_planes),
            {padded(k).outputs, layers_[k].width, layers_[k].height}, [](const Extent& to) {
                return to.width * pieces(to.height, Source::direct_rows) *
                       pieces(to.planes, Source::direct_planes);
            });
    }

    void add_in_groups(std::size_t k) {
        if (k == last_) {
            add("last_in_columns", pack_direct(padded(k), 1),
                {.planes = padded(k).outputs, .grain_y = 4},
                [](const Extent& to) { return to.width * pieces(to.height, 4) * to.planes; });
            return;
        }
        add("winograd_in_groups", pack_for_groups(padded(k)),
            {.planes = padded(k).outputs, .grain_y = 4}, [](const Extent& to) {
                return pieces(to.width, Source::group_columns) * (to.height / 4) *
                       (to.planes / Source::group_planes) * Source::group_threads;
            });
    }

    void add_in_vectors(std::size_t k) {
        const Padded layer = padded(k);
        if (k == 0) {
            add("first_in_vectors", pack_direct(layer, kernels::vector_planes),
                {.planes = layer.outputs, .grain_x = 4}, by_rows);
        } else if (k == last_) {
            add("last_in_vectors", pack_last_for_vectors(layer), {layer.outputs}, by_rows);
        } else {
            add("winograd_in_vectors", pack_for_vectors(layer),
                {.planes = layer.outputs, .grain_x = 4, .grain_y = 4}, [](const Extent& to) {
                    return coarse(pieces(to.width / 4 * (to.height / 4), kernels::vector_tiles));
                });
        }
    }

    void add_in_halves(std::size_t k) {
        const Padded layer = padded(k);
        const StepForm form{.planes = layer.outputs, .value_bytes = k == last_ ? 4U : 2U};
        const bool wide = layer.outputs % 64 == 0;
        if (k == 0) {
            add("first_in_warps", pack_direct(layer, kernels::half_planes), form,
                [](const Extent& to) {
                    return pieces(to.width, 64) * to.height * (to.planes / kernels::half_planes) *
                           32;
                });
        } else if (k == last_) {
            add_by_warps("last_in_warps", layer, 8, form);
        } else if (const char* name = strip_kernel(layer.inputs); name != nullptr && wide) {
            add_by_strips(name, layer, 64, pack_for_strips(layer, 64), form);
        } else {
            add_by_warps(wide ? "warps_to_64" : "warps_to_32", layer, wide ? 64 : 32, form);
        }
    }

    [[nodiscard]] const char* strip_kernel(uint32_t inputs) const {
        if (method_ != Method::warpgroups) return nullptr;
        if (inputs == 32) return "strips_32_to_64";
        if (inputs == 64) return "strips_64_to_64";
        return inputs == 128 ? "strips_128_to_64" : nullptr;
    }

    void add_by_warps(const char* name, const Padded& layer, uint32_t slice, const StepForm& form) {
        add(name, pack_for_warps(layer, slice), form, [slice](const Extent& to) {
            return pieces(to.width, kernels::warp_columns) * pieces(to.planes, slice) *
                   pieces(to.height, kernels::warp_rows * kernels::warp_block / 32) *
                   kernels::warp_block;
        });
    }

    // One block for each multiprocessor, as far as the slices divide among them.
    void add_by_strips(const char* name, const Padded& layer, uint32_t slice, const Packed& weights,
                       StepForm form) {
        form.slices = layer.outputs / slice;
        const uint32_t blocks =
            std::max(uint32_t(device_.info().units) / form.slices, 1U) * form.slices;
        const std::size_t threads = blocks * 128 * kernels::warpgroups_for(layer.inputs, slice);
        add(name, weights, form, [threads](const Extent& /*to*/) { return threads; });
    }

    // The first two layers, or the last two, if they have the shape that a fused kernel has.
    bool fuse_with_next(std::size_t k) {
        const Padded layer = padded(k);
        if (k == 0 && layer.outputs == 32 && padded(1).outputs == 32) {
            add_by_strips("strips_first_32_to_32", padded(1), 32,
                          pack_first_for_strips(layer.layer, padded(1)),
                          {.planes = 32, .kernel_width = 5, .kernel_height = 5, .value_bytes = 2});
            return true;
        }
        if (k + 1 != last_ || layer.inputs != 128 || layer.outputs % 64 != 0) return false;
        const Layer& last = layers_.back();
        add_by_strips("strips_128_to_64_last", layer, 64, pack_for_strips(layer, 64, &last),
                      {.planes = layer.outputs / 64 * last.outputs * 3, .kernel_height = 5});
        add("sum_columns", Packed(last.biases.begin(), last.biases.end()),
            {.planes = last.outputs, .kernel_height = 1},
            [](const Extent& to) { return std::size_t(to.width) * to.height; });
        return true;
    }

    ComputeDevice& device_;
    const Layers& layers_;
    Method method_;
    std::size_t last_;
    std::vector<Step> steps_;
};

uint32_t abilities_of(ComputeDevice& device) {
    Buffer<uint32_t> abilities(device, 1);
    const Kernel<decltype(Source::find_abilities)> find(device, kernels::program<kernels::Cnn>(),
                                                        "find_abilities");
    find(1, abilities);
    return abilities.at(0);
}

bool is_three_by_three(const Layer& layer) { return layer.width == 3 && layer.height == 3; }

bool fits_half_precision(const Layer& layer) {
    return std::ranges::all_of(layer.weights, [](double one) { return std::abs(one) <= 65504; });
}

}  // namespace

std::string_view name_of(Method method) {
    constexpr std::array names{"wgmma", "mma", "winograd", "winograd", "direct"};
    return names.at(std::size_t(method));
}

std::vector<Method> methods_for(ComputeDevice& device, const Layers& layers) {
    if (layers.size() < 2 || !std::ranges::all_of(layers, is_three_by_three))
        return {Method::direct};
    const uint32_t abilities = abilities_of(device);
    const bool halves = std::ranges::all_of(layers, fits_half_precision);
    std::vector<Method> methods;
    if (halves && (abilities & Source::has_warpgroups) != 0) methods.push_back(Method::warpgroups);
    if (halves && (abilities & Source::has_tensor_cores) != 0) methods.push_back(Method::warps);
    if ((abilities & Source::has_groups) != 0) methods.push_back(Method::groups);
    if ((abilities & Source::has_vectors) != 0) methods.push_back(Method::vectors);
    methods.push_back(Method::direct);
    // OpenCL on a CPU spends longer at the groups' barriers than Winograd saves.
    if (device.info().backend == Backend::opencl && !device.info().gpu)
        std::ranges::reverse(methods);
    return methods;
}

double tensor_peak(const DeviceInfo& device) {
    // Per multiprocessor and cycle, for dense halves summed in single precision.
    double operations = 1024;
    if (device.nvidia == 80) operations = 2048;
    if (device.nvidia == 90) operations = 4096;
    if (device.nvidia / 10 == 10) operations = 8192;
    return operations * device.units * device.clock;
}

std::vector<Step> steps_for(ComputeDevice& device, const Layers& layers, Method method) {
    return Planner(device, layers, method).plan();
}

std::vector<LayerShape> shapes_for(const std::vector<Step>& steps, uint32_t channels,
                                   uint32_t width, uint32_t height) {
    std::vector<LayerShape> shapes(steps.size());
    for (std::size_t k = steps.size(); k-- > 0;) {
        const StepForm& form = steps[k].form;
        width = round_up_to(width, form.grain_x);
        height = round_up_to(height, form.grain_y);
        shapes[k] = {.from = {},
                     .to = {width, height, round_up_to(width, 8), form.planes},
                     .kernel_width = form.kernel_width,
                     .kernel_height = form.kernel_height,
                     .slices = form.slices,
                     .slope = form.slope};
        width += form.kernel_width - 1;
        height += form.kernel_height - 1;
    }
    Extent from{width, height, round_up_to(width, 8), channels};
    for (LayerShape& shape : shapes) shape.from = std::exchange(from, shape.to);
    return shapes;
}

}  // namespace springtide::upscaling
