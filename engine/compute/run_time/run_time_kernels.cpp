#include "engine/compute/run_time/run_time_kernels.hpp"

#include <fmt/format.h>

#include <array>
#include <deque>
#include <list>
#include <mutex>
#include <vector>

#include "engine/compute/run_time/nvrtc.hpp"
#include "kernels/backends/batch_rows.hpp"

namespace springtide {
namespace {

// A program's table is fetched with no argument, so all of CUDA's kernels are in one program, each
// under a name of its own.
struct RunTimeCache {
    struct CudaSource {
        std::string text;
        int capability;
        const char* entry;
        std::string name;
    };

    std::mutex mutex;
    std::map<std::string, kernels::Program> opencl;
    std::deque<CudaSource> sources;
    // Without fast maths, and with. Devices keep pointers to entries, so a full table is copied
    // into a larger one and then kept.
    std::array<std::list<std::vector<kernels::CudaEntry>>, 2> tables;
};

// Never destroyed: a device may outlive it otherwise.
RunTimeCache& run_time_cache() {
    static auto& cache = *new RunTimeCache;
    return cache;
}

// Only now is it known which maths the device wants, so this compiles what is new.
template <bool FastMaths>
kernels::Table<kernels::CudaEntry> compiled_for_cuda() {
    RunTimeCache& cache = run_time_cache();
    const std::lock_guard lock(cache.mutex);
    auto& tables = cache.tables[int(FastMaths)];
    if (tables.empty() || tables.back().capacity() < cache.sources.size()) {
        std::vector<kernels::CudaEntry> larger;
        larger.reserve(2 * cache.sources.size());
        if (!tables.empty()) larger.assign(tables.back().begin(), tables.back().end());
        tables.push_back(std::move(larger));
    }
    std::vector<kernels::CudaEntry>& table = tables.back();
    while (table.size() < cache.sources.size()) {
        const RunTimeCache::CudaSource& source = cache.sources[table.size()];
        const std::string image = compile_with_nvrtc(source.text, source.capability, FastMaths);
        const void* const function = load_cuda_kernel(image, source.entry);
        kernels::register_batched_form(
            function, load_cuda_kernel(image, fmt::format("{}_in_rows", source.entry).c_str()));
        table.push_back({source.name.c_str(), function, function, run_time_block_size, 0, true});
    }
    return {table.data(), table.size()};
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
    static const kernels::Program all{nullptr,
                                      {},
                                      {{compiled_for_cuda<false>, compiled_for_cuda<false>},
                                       {compiled_for_cuda<true>, compiled_for_cuda<true>}}};
    for (const RunTimeCache::CudaSource& source : cache.sources) {
        if (source.capability == device.nvidia && source.text == text)
            return {all, source.name.c_str()};
    }
    cache.sources.push_back(
        {text, device.nvidia, name, fmt::format("{}_{}", name, cache.sources.size() + 1)});
    return {all, cache.sources.back().name.c_str()};
}

}  // namespace springtide
