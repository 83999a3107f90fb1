// The few functions are declared here, so that building needs neither library nor its headers.
#include "engine/compute/run_time/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include "engine/base/errors.hpp"

namespace springtide {
namespace {

// NVRTC has no standard library. These are all that the dialect takes from it.
constexpr std::array header_names{"cstdint", "type_traits"};
constexpr std::array header_texts{
    R"(#pragma once
namespace std {
using uint8_t = unsigned char;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long long;
using uint64_t = unsigned long long;
})",
    R"(#pragma once
namespace std {
template <bool, class A, class> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <bool Which, class A, class B> using conditional_t = typename conditional<Which, A, B>::type;
})"};

class LateLibrary {
  public:
    explicit LateLibrary(void* handle) : handle_(handle) {}

    // Every function that is used gives a status, in which 0 is success.
    template <class... Arguments>
    int try_call(const char* name, Arguments... arguments) const {
        void* const function = dlsym(handle_, name);
        if (function == nullptr)
            throw RunError(fmt::format("Expressions need CUDA 12 or later: {} is missing.", name));
        return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
    }

    template <class... Arguments>
    void call(const char* name, Arguments... arguments) const {
        if (const int status = try_call(name, arguments...); status != 0)
            throw RunError(fmt::format("CUDA failed in {}: error {}.", name, status));
    }

  private:
    void* handle_;
};

void* open_driver() {
    static void* const handle = dlopen("libcuda.so.1", RTLD_NOW);
    return handle;
}

// The newest that NVRTC knows and the GPU can run, or 0.
int architecture_for(const LateLibrary& nvrtc, int capability) {
    int count = 0;
    nvrtc.call("nvrtcGetNumSupportedArchs", &count);
    std::vector<int> known(std::size_t(count), 0);
    nvrtc.call("nvrtcGetSupportedArchs", known.data());
    std::erase_if(known, [&](int one) { return one > capability; });
    return known.empty() ? 0 : std::ranges::max(known);
}

// A driver cannot load the code of a later major version. It is empty if this NVRTC will do.
std::string why_unsuited(const LateLibrary& nvrtc, int capability) {
    int major = 0;
    int minor = 0;
    nvrtc.call("nvrtcVersion", &major, &minor);
    int driver = 0;
    if (open_driver() != nullptr)
        LateLibrary(open_driver()).try_call("cuDriverGetVersion", &driver);
    if (driver > 0 && major > driver / 1000)
        return fmt::format("NVRTC {}.{} is newer than the driver, which is for CUDA {}", major,
                           minor, driver / 1000);
    if (architecture_for(nvrtc, capability) == 0)
        return fmt::format("NVRTC {}.{} cannot compile for compute capability {}.{}", major, minor,
                           capability / 10, capability % 10);
    return "";
}

LateLibrary open_nvrtc(int capability) {
    std::vector<std::string> paths;
    if (const char* chosen = std::getenv("SPRINGTIDE_NVRTC")) {
        paths = {chosen};
    } else {
        const char* const home = std::getenv("CUDA_HOME");
        const std::string toolkit = home != nullptr ? home : "/usr/local/cuda";
        for (const std::string& folder : {std::string(), toolkit + "/lib64/", toolkit + "/lib/"}) {
            for (const char* name : {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"})
                paths.push_back(folder + name);
        }
    }
    std::string reason;
    for (const std::string& path : paths) {
        if (void* const handle = dlopen(path.c_str(), RTLD_NOW)) {
            reason = why_unsuited(LateLibrary(handle), capability);
            if (reason.empty()) return LateLibrary(handle);
        } else if (const char* const error = dlerror(); error != nullptr && reason.empty()) {
            reason = error;
        }
    }
    throw RunError(fmt::format(
        "On CUDA, a scene's expressions need NVRTC, and it could not be loaded ({}). Install the "
        "CUDA Toolkit's libnvrtc or name its file in SPRINGTIDE_NVRTC, or else use --backend "
        "opencl or cpu.",
        reason));
}

}  // namespace

std::string compile_with_nvrtc(const std::string& source, int capability, bool fast_maths) {
    const LateLibrary nvrtc = open_nvrtc(capability);
    void* program = nullptr;
    nvrtc.call("nvrtcCreateProgram", &program, source.c_str(), "expression.cu",
               int(header_names.size()), header_texts.data(), header_names.data());
    const auto destroy = [&](void** owned) { nvrtc.try_call("nvrtcDestroyProgram", owned); };
    const std::unique_ptr<void*, decltype(destroy)> owner(&program, destroy);
    const auto fetch = [&](const std::string& what) {
        std::size_t size = 0;
        nvrtc.call(("nvrtcGet" + what + "Size").c_str(), program, &size);
        std::string bytes(size, '\0');
        nvrtc.call(("nvrtcGet" + what).c_str(), program, bytes.data());
        return bytes;
    };

    const int architecture = architecture_for(nvrtc, capability);
    const bool exact = architecture == capability;
    const std::string target = fmt::format("-arch={}_{}", exact ? "sm" : "compute", architecture);
    std::vector options{target.c_str(), "-std=c++17", "-w",
                        fast_maths ? "-DFAST_MATHS=1" : "-DFAST_MATHS=0"};
    if (fast_maths) options.insert(options.end(), {"--prec-div=false", "--prec-sqrt=false"});
    if (nvrtc.try_call("nvrtcCompileProgram", program, int(options.size()), options.data()) != 0) {
        const std::string log = fetch("ProgramLog");
        throw RunError("NVRTC could not build the kernel of an expression:\n" +
                       log.substr(0, log.find('\0')));
    }
    return fetch(exact ? "CUBIN" : "PTX");
}

const void* load_cuda_kernel(const std::string& image, const char* name) {
    void* const handle = open_driver();
    if (handle == nullptr) throw RunError("The NVIDIA driver's libcuda.so.1 could not be loaded.");
    const LateLibrary driver(handle);
    void* const none = nullptr;
    void* library = nullptr;
    driver.call("cuLibraryLoadData", &library, image.c_str(), none, none, 0U, none, none, 0U);
    void* kernel = nullptr;
    driver.call("cuLibraryGetKernel", &kernel, library, name);
    return kernel;
}

void launch_cuda_kernel(const void* kernel, std::array<unsigned, 2> blocks, unsigned block_size,
                        void* stream, void** values) {
    LateLibrary(open_driver())
        .call("cuLaunchKernel", kernel, blocks[0], blocks[1], 1U, block_size, 1U, 1U, 0U, stream,
              values, static_cast<void**>(nullptr));
}

}  // namespace springtide
