// What Springtide throws.
#pragma once

#include <stdexcept>
#include <string>

namespace springtide {

// Bad input or usage: exit status 2. The message names the place and the cause.
class InputError : public std::runtime_error {
  public:
    using std::runtime_error::runtime_error;
    InputError(const std::string& place, const std::string& cause)
        : std::runtime_error(place + ": " + cause) {}
};

// Good input that could not be run to its end: exit status 1.
class RunError : public std::runtime_error {
  public:
    using std::runtime_error::runtime_error;
};

}  // namespace springtide
