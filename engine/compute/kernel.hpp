// Typed launches. A kernel's C++ signature gives the types of its arguments, so that a wrong one is
// a compile error on every back end.
#pragma once

#include <array>

#include "engine/compute/buffer.hpp"

namespace springtide {

// A value is passed as itself, and a pointer as a buffer of the same type and constness.
template <class Parameter>
struct Passed {
    using Type = const Parameter&;
    static Argument argument(Type value) { return {&value, sizeof(Parameter)}; }
};

template <class Value>
struct Passed<Value*> {
    using Type = std::conditional_t<std::is_const_v<Value>,
                                    const Buffer<std::remove_const_t<Value>>&, Buffer<Value>&>;
    static Argument argument(Type buffer) { return {&buffer.handle(), sizeof(void*)}; }
};

template <class Signature>
class Kernel;

template <class Work, class... Parameters>
class Kernel<void(Work, Parameters...)> {
  public:
    Kernel(ComputeDevice& device, const kernels::Program& program, const char* name,
           Precision precision = Precision::single)
        : device_(device), name_(name), handle_(device.find_kernel(program, name, precision)) {}

    void operator()(Launch launch, typename Passed<Parameters>::Type... values) const {
        std::array arguments{Argument{}, Passed<Parameters>::argument(values)...};
        device_.launch(name_, handle_, launch, arguments);
    }

  private:
    ComputeDevice& device_;
    const char* name_;
    const void* handle_;
};

}  // namespace springtide
