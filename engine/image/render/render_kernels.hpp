#pragma once

#include "engine/compute/kernel.hpp"
#include "kernels/image/render/source.hpp"

namespace springtide {

using R = kernels::RenderSource;

// Every kernel of the renderer, on one device.
struct RenderKernels {
    ComputeDevice& device;

    // NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define SPRINGTIDE_MEMBER(name) \
    Kernel<decltype(R::name)> name{device, kernels::program<kernels::Rendering>(), #name};
    SPRINGTIDE_RENDER_KERNELS(SPRINGTIDE_MEMBER)
#undef SPRINGTIDE_MEMBER
    // NOLINTEND(bugprone-macro-parentheses)

    // For so many things to splat. On a GPU each has at least 2^least_bits items, and the few have
    // more.
    [[nodiscard]] R::Splatting splatting(std::size_t count, std::uint32_t least_bits) const {
        const bool gpu = device.info().gpu;
        std::uint32_t bits = gpu && count < 1U << 26U ? least_bits : 0;
        while (bits < 8 && count << bits < (gpu ? 1U << 19U : 1U << 8U)) ++bits;
        return {bits, 0};
    }
};

// Makes a buffer this large, unless it is already. What it held is lost.
template <class Value>
void make_room(ComputeDevice& device, Buffer<Value>& buffer, std::size_t size) {
    if (buffer.size() < size) buffer = Buffer<Value>(device, size + size / 8);
}

template <class Value>
void resize(ComputeDevice& device, Buffer<Value>& buffer, std::size_t size) {
    if (buffer.size() != size) buffer = Buffer<Value>(device, size);
}

}  // namespace springtide
