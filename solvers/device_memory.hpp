#pragma once

#include "engine/compute/device.hpp"
#include "engine/model/model.hpp"

namespace springtide {

// About how much device memory the model takes when it gathers, without allocating it. `tiles` is
// as in DeviceInfo.
std::size_t estimate_device_bytes(const Model& model, Precision precision, bool tiles = true);

}  // namespace springtide
