#pragma once

#include <cassert>
#include <vector>

#include "engine/compute/device.hpp"

namespace springtide {

// An array on a device. Its contents start undefined.
template <class Value>
class Buffer {
    static_assert(std::is_trivially_copyable_v<Value>);

  public:
    Buffer(ComputeDevice& device, std::size_t size)
        : device_(&device),
          size_(size),
          memory_(device.allocate(bytes())),
          handle_(memory_.get()) {}

    Buffer(ComputeDevice& device, const std::vector<Value>& values)
        : Buffer(device, values.size()) {
        upload(values);
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(Value); }
    [[nodiscard]] void* const& handle() const { return handle_; }

    // For a kernel that takes its pointers within a struct, which OpenCL's cannot.
    [[nodiscard]] Value* address() const { return static_cast<Value*>(handle_); }

    // The same memory as values of another type. It must not outlive this buffer.
    template <class Other>
    [[nodiscard]] Buffer<Other> as() const {
        return {device_, bytes() / sizeof(Other), handle_};
    }

    void clear() { device_->clear(handle_, bytes()); }

    void upload(const std::vector<Value>& values) {
        assert(values.size() <= size_);
        if (!values.empty()) device_->upload(handle_, values.data(), values.size() * sizeof(Value));
    }

    void download(Value* to, std::size_t count, std::size_t first = 0) const {
        assert(first + count <= size_);
        if (count > 0) device_->download(to, handle_, first * sizeof(Value), count * sizeof(Value));
    }

    [[nodiscard]] std::vector<Value> download(std::size_t count) const {
        std::vector<Value> values(count);
        download(values.data(), count);
        return values;
    }

    [[nodiscard]] std::vector<Value> download() const { return download(size_); }

    // This does not wait, so `to` holds the value only after the device's finish().
    void queue_download(Value& to, std::size_t index) const {
        assert(index < size_);
        device_->queue_download(&to, handle_, index * sizeof(Value), sizeof(Value));
    }

    [[nodiscard]] Value at(std::size_t index) const {
        Value value{};
        download(&value, 1, index);
        return value;
    }

  private:
    template <class>
    friend class Buffer;
    Buffer(ComputeDevice* device, std::size_t size, void* borrowed)
        : device_(device), size_(size), handle_(borrowed) {}

    ComputeDevice* device_;
    std::size_t size_;
    Memory memory_;
    void* handle_;
};

}  // namespace springtide
