#include "engine/image/image.hpp"

namespace springtide {

DeviceImage::AnyBuffer DeviceImage::buffer_for(ComputeDevice& device, const ImageFormat& format) {
    const std::size_t runs = (format.pixels() + run_of_pixels - 1) / run_of_pixels;
    const std::size_t size = runs * run_of_pixels * format.channels;
    if (format.sample == Sample::uint8) return Buffer<std::uint8_t>(device, size);
    if (format.sample == Sample::uint16) return Buffer<std::uint16_t>(device, size);
    if (format.sample == Sample::int32) return Buffer<std::int32_t>(device, size);
    return Buffer<float>(device, size);
}

DeviceImage::DeviceImage(ComputeDevice& device, const ImageFormat& format)
    : device_(&device), format_(format), buffer_(buffer_for(device, format)) {}

DeviceImage::DeviceImage(ComputeDevice& device, const Image& image)
    : DeviceImage(device, image.format) {
    queue_upload(image.bytes.data());
    device.finish();
}

void* const& DeviceImage::handle() const {
    return *std::visit([](const auto& buffer) { return &buffer.handle(); }, buffer_);
}

void DeviceImage::queue_upload(const void* from) {
    device_->queue_upload(handle(), 0, from, format_.bytes());
}

void DeviceImage::queue_download(void* to) const {
    device_->queue_download(to, handle(), 0, format_.bytes());
}

Image DeviceImage::download() const {
    Image image(format_);
    queue_download(image.bytes.data());
    device_->finish();
    return image;
}

}  // namespace springtide
