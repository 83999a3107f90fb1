// The CPU back end: a pool of threads shares the items, and the kernels are built per instruction
// set.
#include <fmt/format.h>

#include <oneapi/tbb/info.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <thread>

#include "engine/base/errors.hpp"
#include "engine/base/host_limits.hpp"
#include "engine/base/stopwatch.hpp"
#include "engine/compute/backends.hpp"
#include "engine/compute/cpu/thread_pool.hpp"
#include "engine/compute/lookup.hpp"

namespace springtide {
namespace {

std::string processor_name() {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        const std::size_t colon = line.find(": ");
        if (line.starts_with("model name") && colon != std::string::npos)
            return line.substr(colon + 2);
    }
    return "CPU";
}

DeviceInfo describe(int threads, int vector_bits) {
    const char* vectors = vector_bits == 256 ? "AVX2" : "baseline vectors";
    DeviceInfo info;
    info.name = processor_name();
    info.detail = fmt::format("{} thread{}, {}", threads, threads == 1 ? "" : "s",
                              vector_bits == 512 ? "AVX-512" : vectors);
    info.memory = host_memory();
    info.units = threads;
    info.vector_bits = vector_bits;
    return info;
}

class CpuDevice final : public ComputeDevice {
  public:
    explicit CpuDevice(const ComputeOptions& options)
        : ComputeDevice(describe(options.threads, options.vector_bits)),
          options_(options),
          pool_(options.threads,
                options.among_ranks ? std::chrono::milliseconds(5) : ThreadPool::usual_idle) {}

    Memory allocate_pinned(std::size_t bytes) override { return allocate_raw(bytes); }

    void queue_upload(void* to, std::size_t offset, const void* from, std::size_t bytes) override {
        std::memcpy(static_cast<char*>(to) + offset, from, bytes);
    }

    void queue_download(void* to, const void* from, std::size_t offset,
                        std::size_t bytes) override {
        std::memcpy(to, static_cast<const char*>(from) + offset, bytes);
    }

    void finish() override {}

    const void* find_kernel(const kernels::Program& program, std::string_view name,
                            Precision precision) override {
        const kernels::CpuEntry& entry =
            look_up(name, options_.tuned, program.cpu[options_.vector_bits / 256]);
        return precision == Precision::single ? &entry.single_precision : &entry.double_precision;
    }

    void attending(const std::function<void()>& attend,
                   const std::function<void()>& work) override {
        const std::unique_ptr<CpuDevice, void (*)(CpuDevice*)> afterwards(
            this, [](CpuDevice* device) { device->attend_ = nullptr; });
        attend_ = &attend;
        attender_ = std::this_thread::get_id();
        work();
    }

  private:
    Memory allocate_raw(std::size_t bytes) override {
        Memory memory(std::aligned_alloc(64, (bytes / 64 + 1) * 64), std::free);
        if (!memory) {
            throw RunError(
                fmt::format("Out of memory: {:.3g} GB more were needed.", double(bytes) / 1e9));
        }
        return memory;
    }

    // Several pieces a thread, so that one that finishes early can take over another's.
    template <class Body>
    void in_pieces(std::size_t count, std::size_t smallest, Body body) {
        const std::size_t pieces =
            options_.threads == 1 && attend_ == nullptr
                ? 1
                : std::clamp<std::size_t>(count / smallest, 1, 16 * std::size_t(options_.threads));
        // Cuts fall between batches, which vectorised kernels work through whole.
        const auto cut = [&](std::size_t piece) {
            return count / smallest * piece / pieces * smallest;
        };
        const auto run_piece = [&](std::size_t piece) {
            body(cut(piece), piece + 1 == pieces ? count : cut(piece + 1));
            if (attend_ != nullptr && std::this_thread::get_id() == attender_) (*attend_)();
        };
        if (pieces == 1) {
            run_piece(0);
            return;
        }
        pool_.run(pieces, std::cref(run_piece));
    }

    void queue_clear(void* memory, std::size_t bytes) override {
        in_pieces(bytes, 1U << 17U, [&](std::size_t begin, std::size_t end) {
            std::memset(static_cast<char*>(memory) + begin, 0, end - begin);
        });
    }

    void queue_kernel(const void* kernel, Launch launch, std::span<Argument> arguments) override {
        const kernels::CpuFunction function = *static_cast<const kernels::CpuFunction*>(kernel);
        in_pieces(launch.items, launch.batch, [&](std::size_t begin, std::size_t end) {
            const std::array work{std::uint32_t(begin), std::uint32_t(end)};
            std::array<const void*, kernels::most_arguments> values{work.data()};
            for (std::size_t k = 1; k < arguments.size(); ++k) values.at(k) = arguments[k].value;
            function(values.data());
        });
    }

    double time(const std::function<void()>& queue) override {
        const Stopwatch stopwatch;
        queue();
        return stopwatch.seconds();
    }

    const std::function<void()>* attend_ = nullptr;
    std::thread::id attender_;
    ComputeOptions options_;
    ThreadPool pool_;
};

}  // namespace

std::vector<int> cpu_vector_widths() {
    std::vector<int> widths;
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
        widths.push_back(512);
    }
    if (avx2) widths.push_back(256);
#endif
    widths.push_back(128);
    return widths;
}

int usable_threads() {
    static const int threads = within_cpu_quota(tbb::info::default_concurrency());
    return threads;
}

DeviceList list_cpu_devices() {
    return {{describe(usable_threads(), cpu_vector_widths().front())}, ""};
}

std::unique_ptr<ComputeDevice> open_cpu_device(const ComputeOptions& options) {
    ComputeOptions chosen = options;
    const std::vector<int> widths = cpu_vector_widths();
    // The specialisations vectorise only with fast maths.
    if (!chosen.fast_maths) chosen.tuned = false;
    if (chosen.threads == 0) chosen.threads = usable_threads();
    if (chosen.vector_bits == 0) chosen.vector_bits = widths.front();
    if (std::find(widths.begin(), widths.end(), chosen.vector_bits) == widths.end()) {
        throw InputError(fmt::format("--vector-bits {}", chosen.vector_bits),
                         fmt::format("this CPU's widest vectors have {} bits.", widths.front()));
    }
    return std::make_unique<CpuDevice>(chosen);
}

}  // namespace springtide
