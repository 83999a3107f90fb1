#include "engine/compute/run_time/run_time_kernels.hpp"

#include <fmt/core.h>

#include <list>
#include <mutex>
#include <vector>

#include "engine/compute/run_time/nvrtc.hpp"

namespace springtide {
namespace {

// A program's table is fetched with no argument, so all of CUDA's kernels are in one program, each
// under a name of its own.
struct RunTimeCache {
    std::mutex mutex;
    std::map<std::string, kernels::Program> opencl;
    std::map<std::pair<int, std::string>, std::string> cuda_names;  // by capability and text
    // Devices keep pointers to entries, so a full table is copied into a larger one and then kept.
    std::list<std::vector<kernels::CudaEntry>> tables{1};

    void add(const kernels::CudaEntry& entry) {
        if (const auto& full = tables.back(); full.size() == full.capacity()) {
            tables.emplace_back().reserve(2 * full.size() + 4);
            tables.back().assign(full.begin(), full.end());
        }
        tables.back().push_back(entry);
    }
};

// Never destroyed: a device may outlive it otherwise.
RunTimeCache& run_time_cache() {
    static auto& cache = *new RunTimeCache;
    return cache;
}

kernels::Table<kernels::CudaEntry> compiled_for_cuda() {
    RunTimeCache& cache = run_time_cache();
    const std::lock_guard lock(cache.mutex);
    return {cache.tables.back().data(), cache.tables.back().size()};
}

}  // namespace

RunTimeKernel run_time_kernel(const DeviceInfo& device, const std::string& text, const char* name) {
    RunTimeCache& cache = run_time_cache();
    const std::lock_guard lock(cache.mutex);
    if (device.backend == Backend::opencl) {
        auto& [source, program] = *cache.opencl.try_emplace(text).first;
        if (program.opencl_source == nullptr) program.opencl_source = source.c_str();
        return {program, name};
    }
    static const kernels::Program all{nullptr, {}, {{compiled_for_cuda, compiled_for_cuda}, {}}};
    std::string& unique = cache.cuda_names[{device.nvidia, text}];
    if (unique.empty()) {
        const void* const function =
            load_cuda_kernel(compile_with_nvrtc(text, device.nvidia), name);
        unique = fmt::format("{}_{}", name, cache.tables.back().size() + 1);
        cache.add({unique.c_str(), function, function, run_time_block_size});
    }
    return {all, unique.c_str()};
}

}  // namespace springtide
