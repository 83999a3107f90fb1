// An image pass on a device.
#pragma once

#include "engine/image/image.hpp"
#include "engine/image/pass_request.hpp"

namespace springtide {

// The least that a pass must do, to set its time against the device's peaks.
struct PassCost {
    double bytes = 0;       // read and written, each once
    double operations = 0;  // of floating point, with a multiply-add as two
    double peak = 0;        // operations a second, if it runs on other units than the plain ones
};

class Pass {
  public:
    Pass() = default;
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    virtual ~Pass() = default;

    // The format in which it wants this image, such as as_unit_reals(offered). A chain converts.
    [[nodiscard]] virtual ImageFormat wants(const ImageFormat& offered) const { return offered; }

    // Gets ready for images of a format that it wants, and gives the format of its results. It may
    // allocate and wait, and is called again when the format changes. Throws InputError if it
    // cannot take such an image.
    virtual ImageFormat prepare(const ImageFormat& input) = 0;

    // Queues the work. It neither allocates nor waits, so it can be recorded.
    virtual void run(const DeviceImage& input, DeviceImage& output) = 0;

    // Of one run, once it is prepared. Bytes left at 0 are those of the input and the output.
    [[nodiscard]] virtual PassCost cost() const { return {}; }
};

}  // namespace springtide
