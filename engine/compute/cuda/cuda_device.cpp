// The CUDA back end: recorded work is replayed as a graph.
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <array>
#include <bit>

#include "engine/base/swapped.hpp"
#include "engine/compute/backends.hpp"
#include "engine/compute/batch/row_device.hpp"
#include "engine/compute/cuda/calls.hpp"
#include "engine/compute/cuda/cub.hpp"
#include "engine/compute/cuda/graph_capture.hpp"
#include "engine/compute/cuda/transfers.hpp"
#include "engine/compute/lookup.hpp"
#include "engine/compute/run_time/nvrtc.hpp"
#include "kernels/backends/batch_rows.hpp"

namespace springtide {
namespace {

using cuda::check;
using cuda::check_release;
using cuda::own;

// A lower number is a higher priority.
std::shared_ptr<CUstream_st> make_stream(int priority) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority),
          "making a stream");
    return own(stream, cudaStreamDestroy);
}

std::shared_ptr<CUevent_st> make_event(unsigned flags) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, flags), "making an event");
    return own(event, cudaEventDestroy);
}

// A failure is cleared, so that no later call reports it.
bool succeeded(cudaError_t result) {
    if (result != cudaSuccess) cudaGetLastError();
    return result == cudaSuccess;
}

void reserve_shared(const void* function, const char* name, std::size_t bytes) {
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, int(bytes)),
          fmt::format("reserving shared memory for {}", name));
}

// It takes code that was compiled for compute capability 9.0, and graphs have it from CUDA 12.3.
bool starts_kernels_early(const void* function) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, function), "describing a kernel");
    int driver = 0;
    check(cudaDriverGetVersion(&driver), "finding the driver's version");
    return attributes.ptxVersion >= 90 && std::min(driver, CUDART_VERSION) >= 12030;
}

constexpr std::size_t most_cleared_by_kernel = 1U << 21U;  // bytes

// What a resident kernel may declare for itself.
constexpr std::size_t static_shared_bytes = 1024;

class CudaDevice final : public ComputeDevice, public RowDevice {
  public:
    CudaDevice(const DeviceInfo& info, const ComputeOptions& options)
        : ComputeDevice(info), options_(options) {
        check(cudaSetDevice(info.index), "choosing the device");
        stream_ = make_stream(0);
        for (auto& side : side_streams_) side = make_stream(-1);
        events_ = {make_event(cudaEventDefault), make_event(cudaEventDefault)};
        handover_ = make_event(cudaEventDisableTiming);
        can_wait_ = options.tuned && starts_kernels_early(clearer_.single_precision);
    }

    Memory allocate_pinned(std::size_t bytes) override {
        void* memory = nullptr;
        check(cudaMallocHost(&memory, bytes), "allocating pinned memory");
        return {memory, [](void* pointer) { check_release(cudaFreeHost(pointer)); }};
    }

    void queue_upload(void* to, std::size_t offset, const void* from, std::size_t bytes) override {
        check(cudaMemcpyAsync(static_cast<char*>(to) + offset, from, bytes, cudaMemcpyDefault,
                              stream_.get()),
              "uploading");
    }

    void queue_download(void* to, const void* from, std::size_t offset,
                        std::size_t bytes) override {
        check(cudaMemcpyAsync(to, static_cast<const char*>(from) + offset, bytes,
                              cudaMemcpyDeviceToHost, stream_.get()),
              "downloading");
    }

    void finish() override { check(cudaStreamSynchronize(stream_.get()), "running kernels"); }

    std::optional<Token> lend(void* memory) override {
        cudaIpcMemHandle_t handle{};
        if (!succeeded(cudaIpcGetMemHandle(&handle, memory))) return std::nullopt;
        return std::bit_cast<Token>(handle);
    }

    Memory borrow(const Token& token) override {
        void* memory = nullptr;
        if (!succeeded(cudaIpcOpenMemHandle(&memory, std::bit_cast<cudaIpcMemHandle_t>(token),
                                            cudaIpcMemLazyEnablePeerAccess)))
            return nullptr;
        return {memory, [](void* pointer) { succeeded(cudaIpcCloseMemHandle(pointer)); }};
    }

    const void* find_kernel(const kernels::Program& program, std::string_view name,
                            Precision precision) override {
        // Double precision has no fast maths to turn off.
        const bool second = program.cuda[1].portable != nullptr &&
                            (options_.fast_maths || precision == Precision::double_);
        const kernels::CudaEntry& entry = look_up(name, options_.tuned, program.cuda[int(second)]);
        const void* function =
            precision == Precision::single ? entry.single_precision : entry.double_precision;
        return prepared(entry, function);
    }

    std::size_t native_scan_bytes(std::uint32_t count) override {
        std::size_t bytes = 0;
        if (options_.tuned)
            check(cub_scan(nullptr, bytes, nullptr, count, stream_.get()), "planning a scan");
        return bytes;
    }

    std::size_t native_sort_bytes(std::uint32_t count) override {
        std::size_t bytes = 0;
        if (options_.tuned)
            check(cub_sort(nullptr, bytes, {}, {}, count, stream_.get()), "planning a sort");
        return bytes;
    }

    std::function<void()> record(std::function<void()> work, bool small) override {
        const std::shared_lock recording(cuda_recording_mutex());
        cuda::GraphCapture capture(stream_.get());
        cuda::GraphCapture* under_way = small && can_wait_ ? &capture : nullptr;
        with_swapped(capture_, under_way, work);
        const auto graph = capture.end();
        cudaGraphExec_t ready = nullptr;
        check(cudaGraphInstantiateWithFlags(&ready, graph.get(),
                                            cudaGraphInstantiateFlagUseNodePriority),
              "preparing a graph");
        return [this, replay = own(ready, cudaGraphExecDestroy)] {
            check(cudaGraphLaunch(replay.get(), stream_.get()), "launching a graph");
        };
    }

    void overlap(const std::function<void()>& aside, const std::function<void()>& main) override {
        if (capture_ != nullptr) return capture_->branch(aside, main);
        // They take turns, so that an overlap within another gets a stream of its own.
        auto& side = side_streams_[overlaps_++ % side_streams_.size()];
        follow(side.get(), stream_.get());
        with_swapped(stream_, side, aside);
        main();
        follow(stream_.get(), side.get());
    }

    void in_lane(int lane, const std::function<void()>& work) override {
        if (!lanes_[lane]) lanes_[lane] = make_stream(0);
        with_swapped(stream_, lanes_[lane], work);
    }

    [[nodiscard]] bool has_rows(Precision precision) const override {
        return options_.fast_maths && precision == Precision::single;
    }
    [[nodiscard]] std::uintptr_t origin_of(void* arena) const override {
        return std::uintptr_t(arena);
    }
    void enter_thread() override { check(cudaSetDevice(info().index), "choosing the device"); }

    RowKernel find_in_rows(const kernels::Program& program, std::string_view name,
                           Precision precision) override {
        const Found& lone = *static_cast<const Found*>(find_kernel(program, name, precision));
        return in_rows(*lone.entry, kernels::batched_form_of(lone.function));
    }
    RowKernel find_mover() override { return in_rows(mover_, mover_.single_precision); }
    RowKernel find_scanner() override { return in_rows(scanner_, scanner_.single_precision); }

    void queue_rows(const void* handle, const RowLaunch& launch) override {
        RowLaunch own = launch;
        std::array<void*, 5> values{&own.inbox, &own.first, &own.stride, &own.arena, &own.outbox};
        start(*static_cast<const Found*>(handle), {unsigned(own.groups), unsigned(own.rows)},
              values.data());
    }

  private:
    void follow(cudaStream_t follower, cudaStream_t leader) {
        check(cudaEventRecord(handover_.get(), leader), "marking a stream");
        check(cudaStreamWaitEvent(follower, handover_.get(), 0), "joining streams");
    }

    struct Found {
        const kernels::CudaEntry* entry;
        const void* function;
    };

    const Found* prepared(const kernels::CudaEntry& entry, const void* function) {
        if (entry.shared_bytes > 0) reserve_shared(function, entry.name, entry.shared_bytes);
        return &found_.try_emplace(function, Found{&entry, function}).first->second;
    }

    RowKernel in_rows(const kernels::CudaEntry& entry, const void* function) {
        return {function == nullptr ? nullptr : prepared(entry, function), entry.block_size};
    }

    void start(const Found& kernel, dim3 blocks, void** values) {
        if (kernel.entry->from_nvrtc)
            return launch_cuda_kernel(kernel.function, {blocks.x, blocks.y},
                                      kernel.entry->block_size, stream_.get(), values);
        const unsigned block_size = kernel.entry->block_size;
        std::vector<cudaLaunchAttribute> attributes;
        if (capture_ != nullptr) attributes = capture_->attributes_of_next(kernel.entry->waits);
        const cudaLaunchConfig_t launch{
            blocks,        block_size,        kernel.entry->shared_bytes,
            stream_.get(), attributes.data(), unsigned(attributes.size())};
        const cudaError_t result = cudaLaunchKernelExC(&launch, kernel.function, values);
        if (result != cudaSuccess) check(result, fmt::format("launching {}", kernel.entry->name));
    }

    void start_resident(const Found& kernel, Launch launch, void** values) {
        reserve_shared(kernel.function, kernel.entry->name, info().resident_bytes);
        check(cudaLaunchCooperativeKernel(kernel.function, launch.items, launch.resident_threads,
                                          values, launch.resident_bytes, stream_.get()),
              fmt::format("launching {}", kernel.entry->name));
    }

    Memory allocate_raw(std::size_t bytes) override {
        void* memory = nullptr;
        check(cudaMalloc(&memory, bytes),
              fmt::format("allocating {:.3g} GB on top of {:.3g} GB", double(bytes) / 1e9,
                          double(bytes_in_use()) / 1e9));
        return {memory, [](void* pointer) { check_release(cudaFree(pointer)); }};
    }

    void queue_clear(void* memory, std::size_t bytes) override {
        if (capture_ == nullptr || bytes > most_cleared_by_kernel)
            return check(cudaMemsetAsync(memory, 0, bytes, stream_.get()), "clearing memory");
        // Unlike a memset, a kernel can start early, and lets the next one do so.
        auto count = std::uint32_t(bytes);
        std::array<void*, 2> values{&memory, &count};
        start(*prepared(clearer_, clearer_.single_precision),
              count / (16 * clearer_.block_size) + 1, values.data());
    }

    void queue_kernel(const void* kernel, Launch launch, std::span<Argument> arguments) override {
        const Found& found = *static_cast<const Found*>(kernel);
        std::array<std::uint32_t, 2> work{0, launch.items};
        std::array<void*, kernels::most_arguments> values{work.data()};
        for (std::size_t k = 1; k < arguments.size(); ++k)
            values.at(k) = const_cast<void*>(arguments[k].value);

        if (launch.resident_threads > 0) return start_resident(found, launch, values.data());
        const unsigned block_size = found.entry->block_size;
        start(found, unsigned((launch.threads() + block_size - 1) / block_size), values.data());
    }

    void queue_scan(void* values, std::uint32_t count, void* scratch, std::size_t bytes) override {
        check(cub_scan(scratch, bytes, values, count, stream_.get()), "scanning");
    }

    void queue_sort(KeysAndValues pairs, KeysAndValues spare, std::uint32_t count, void* scratch,
                    std::size_t bytes) override {
        check(cub_sort(scratch, bytes, {pairs.keys, spare.keys}, {pairs.values, spare.values},
                       count, stream_.get()),
              "sorting");
    }

    double time(const std::function<void()>& queue) override {
        check(cudaEventRecord(events_[0].get(), stream_.get()), "starting a timer");
        queue();
        check(cudaEventRecord(events_[1].get(), stream_.get()), "stopping a timer");
        finish();
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, events_[0].get(), events_[1].get()),
              "reading a timer");
        return double(milliseconds) / 1e3;
    }

    ComputeOptions options_;
    bool can_wait_ = false;
    cuda::GraphCapture* capture_ = nullptr;  // Set while kernels that start early are recorded.
    std::shared_ptr<CUstream_st> stream_;
    std::array<std::shared_ptr<CUstream_st>, 4> side_streams_;
    std::size_t overlaps_ = 0;
    std::shared_ptr<CUevent_st> handover_;
    std::array<std::shared_ptr<CUevent_st>, 2> events_;
    std::map<int, std::shared_ptr<CUstream_st>> lanes_;
    std::map<const void*, Found> found_;
    kernels::CudaEntry mover_ = cuda_mover();
    kernels::CudaEntry scanner_ = cuda_scanner();
    kernels::CudaEntry clearer_ = cuda_clearer();
};

}  // namespace

DeviceList list_cuda_devices() {
    int count = 0;
    const cudaError_t result = cudaGetDeviceCount(&count);
    if (result == cudaErrorInsufficientDriver)
        return {{}, "no NVIDIA driver was found, or it is too old"};
    if (result != cudaSuccess) return {{}, cudaGetErrorString(result)};

    DeviceList list{{}, "no NVIDIA GPU was found"};
    for (int index = 0; index < count; ++index) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, index), "describing a device");
        int kilohertz = 0;
        check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, index),
              "describing a device");
        list.devices.push_back(
            {.backend = Backend::cuda,
             .index = index,
             .name = properties.name,
             .detail = fmt::format("compute capability {}.{}, {} multiprocessors", properties.major,
                                   properties.minor, properties.multiProcessorCount),
             .uuid = std::string(properties.uuid.bytes, sizeof properties.uuid.bytes),
             .memory = properties.totalGlobalMem,
             .units = properties.multiProcessorCount,
             .clock = 1e3 * kilohertz,
             .nvidia = 10 * properties.major + properties.minor,
             .gpu = true,
             .float_atomics = true,
             .resident_bytes = properties.cooperativeLaunch == 0
                                   ? 0
                                   : properties.sharedMemPerBlockOptin - static_shared_bytes});
    }
    return list;
}

std::string why_cuda_cannot_run(const DeviceInfo& info) {
    cudaFuncAttributes attributes{};
    cudaError_t result = cudaSetDevice(info.index);
    if (result == cudaSuccess)
        result = cudaFuncGetAttributes(&attributes, cuda_mover().single_precision);
    if (succeeded(result)) return "";
    return fmt::format("this build cannot use CUDA on {} ({}): {}.", info.name, info.detail,
                       cudaGetErrorString(result));
}

std::unique_ptr<ComputeDevice> open_cuda_device(const DeviceInfo& info,
                                                const ComputeOptions& options) {
    return std::make_unique<CudaDevice>(info, options);
}

}  // namespace springtide
