// Images in a device's memory.
#pragma once

#include <variant>

#include "engine/compute/kernel.hpp"
#include "engine/io/image/image_format.hpp"

namespace springtide {

// Its contents start undefined.
class DeviceImage {
  public:
    // The buffer has room for a whole number of runs of this many pixels, so that a kernel may
    // work through the last run like any other.
    static constexpr std::size_t run_of_pixels = 512;

    DeviceImage(ComputeDevice& device, const ImageFormat& format);
    DeviceImage(ComputeDevice& device, const Image& image);

    [[nodiscard]] const ImageFormat& format() const { return format_; }
    [[nodiscard]] void* const& handle() const;

    // For a kernel's argument. `Value` must be the type of the format's samples.
    template <class Value>
    [[nodiscard]] Buffer<Value>& samples() {
        return std::get<Buffer<Value>>(buffer_);
    }
    template <class Value>
    [[nodiscard]] const Buffer<Value>& samples() const {
        return std::get<Buffer<Value>>(buffer_);
    }

    // These move format().bytes() and do not wait: see ComputeDevice::queue_upload.
    void queue_upload(const void* from);
    void queue_download(void* to) const;
    [[nodiscard]] Image download() const;

  private:
    using AnyBuffer = std::variant<Buffer<std::uint8_t>, Buffer<std::uint16_t>,
                                   Buffer<std::int32_t>, Buffer<float>>;
    static AnyBuffer buffer_for(ComputeDevice& device, const ImageFormat& format);

    ComputeDevice* device_;
    ImageFormat format_;
    AnyBuffer buffer_;
};

// A kernel that takes samples of any type, or in vectors, has a pointer to void for an image.
template <>
struct Passed<const void*> {
    using Type = const DeviceImage&;
    static Argument argument(Type image) { return {&image.handle(), sizeof(void*)}; }
};

template <>
struct Passed<void*> : Passed<const void*> {
    using Type = DeviceImage&;
};

}  // namespace springtide
