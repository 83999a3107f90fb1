#pragma once

#include <memory>
#include <optional>
#include <string>

#include "export.hpp"

namespace springtide::api {

struct DeviceParts;

SPRINGTIDE_API std::string version();

// As the command line's options of the same names.
struct DeviceOptions {
    std::string backend = "auto";  // or cuda, opencl, cpu or reference
    std::optional<int> index{};    // --device
    std::optional<int> threads{};
    std::string precision = "auto";   // or single or double
    std::string accumulate = "auto";  // or gather, atomic, cas or fixed
    bool deterministic = false;
    bool portable = false;
    bool fast_maths = true;
};

// Opening one can be slow, so it serves any number of simulations. Copies share it. Any thread may
// use it, and calls on one device take turns.
class SPRINGTIDE_API Device {
  public:
    // Throws InputError if the options cannot be met.
    explicit Device(const DeviceOptions& options = {});

    [[nodiscard]] std::string backend() const;
    [[nodiscard]] std::string name() const;
    // With "auto" this is single, though a scene with a very stiff solid runs in double.
    [[nodiscard]] std::string precision() const;

    // For Springtide's own code.
    static Device of(std::shared_ptr<DeviceParts> parts) { return {std::move(parts), {}}; }
    [[nodiscard]] DeviceParts& parts() const { return *parts_; }

  private:
    Device(std::shared_ptr<DeviceParts> parts, std::nullptr_t) : parts_(std::move(parts)) {}

    std::shared_ptr<DeviceParts> parts_;
};

}  // namespace springtide::api
