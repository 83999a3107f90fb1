// The API's tests use what is public, on the devices that the other tests have opened.
#pragma once

#include "api/objects/inside.hpp"
#include "engine/base/errors.hpp"
#include "include/springtide/run.hpp"
#include "include/springtide/simulation.hpp"
#include "tests/support/support.hpp"

namespace springtide::api {

class OnApiTarget : public OnTarget {
  protected:
    static Device device() { return device_of(engine()); }

    // The CPU's tests take in double precision and the reference too.
    static std::vector<Device> every_device() {
        std::vector<Device> devices{device()};
        if (GetParam().backend == Backend::opencl) return devices;
        devices.push_back(device_of(engine(Precision::double_)));
        if (GetParam().backend == Backend::cpu)
            devices.emplace_back(DeviceOptions{.backend = "reference"});
        return devices;
    }
};

inline std::string label_of(const Device& device) {
    return device.backend().append(", ").append(device.precision());
}

// Of 50 particles.
inline Scene small_dam() {
    return Scene::load("scenes/dam_break_2d.toml").with({{"simulation.spacing", 0.0292}});
}

inline double largest_gap(const std::vector<Vector3>& some, const std::vector<Vector3>& others) {
    double gap = some.size() == others.size() && !some.empty() ? 0 : INFINITY;
    for (std::size_t i = 0; i < std::min(some.size(), others.size()); ++i) {
        const double one = (Vector(some[i].data()) - Vector(others[i].data())).norm();
        if (!(one <= gap) && !std::isnan(gap)) gap = one;
    }
    return gap;
}

inline auto refuses(const std::string& words) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
}

}  // namespace springtide::api
