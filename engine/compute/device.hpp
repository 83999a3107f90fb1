// A place to keep buffers and run kernels. Work is queued in order; downloads wait for it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kernels/backends/table.hpp"

namespace springtide {

enum class Backend { cuda, opencl, cpu };
enum class Precision { single, double_ };

std::string_view name_of(Backend backend);
std::string_view name_of(Precision precision);

struct DeviceInfo {
    Backend backend = Backend::cpu;
    int index = 0;  // among the back end's devices
    std::string name;
    std::string detail;
    std::string uuid;        // the same in every process; empty if it is not known
    std::size_t memory = 0;  // bytes
    int units = 1;           // multiprocessors, compute units or threads
    double clock = 0;        // Hz at most, or 0 if that is not known
    int vector_bits = 0;     // of the CPU
    int nvidia = 0;          // ten times an NVIDIA GPU's compute capability
    bool gpu = false;
    bool double_precision = true;
    bool float_atomics = false;
    bool swaps_64_bits = true;
    bool tiles = false;  // It has been opened to run the tiled traversals of kernels/neighbours/.
    // The memory of each work-group in a resident launch, or 0 if it runs none.
    std::size_t resident_bytes = 0;
    // So few particles cannot fill the device, and take kernels that are tuned for their latency.
    // It is 0 if the device has no such kernels.
    std::size_t few_particles = 0;
    bool in_batch = false;  // Many simulations share the device, and their launches are merged.
};

struct ComputeOptions {
    int threads = 0;           // of the CPU; 0 takes them all
    int vector_bits = 0;       // of the CPU: 128, 256 or 512; 0 takes the widest
    bool tuned = true;         // false runs the portable form of every tuned kernel
    bool fast_maths = true;    // false keeps to IEEE 754 in division, roots and denormal numbers
    bool for_few = true;       // false gives a small scene the kernels of a large one
    bool among_ranks = false;  // The CPU's threads then stay awake through waits for other ranks.
};

// Memory that frees itself. The pointer is whatever the back end's kernels take as an argument.
using Memory = std::unique_ptr<void, std::function<void(void*)>>;

struct Argument {
    const void* value;
    std::size_t size;
};

struct Launch {
    // NOLINTNEXTLINE(google-explicit-constructor): most launches are just a count.
    Launch(std::size_t count, std::uint32_t items_per_thread = 1)
        : items(std::uint32_t(count)), per_thread(items_per_thread) {}
    std::uint32_t items;
    std::uint32_t per_thread;  // More than 1 suits a GPU kernel that ends with an atomic.
    std::uint32_t batch = 32;  // A CPU thread takes a whole number of these.
    // In a resident launch each item is a work-group with these threads and bytes. All run at once,
    // so they may wait for each other. There may be one for each of the device's units.
    std::uint32_t resident_threads = 0;
    std::uint32_t resident_bytes = 0;
    [[nodiscard]] std::size_t threads() const { return (items + per_thread - 1) / per_thread; }
};

// For a kernel that does little for most items. When they are many, starting a thread for each
// would cost more than their work.
inline Launch light_launch(std::size_t count) { return {count, count > 500'000 ? 8U : 1U}; }

// The two arrays of a sort, each of 32-bit words.
struct KeysAndValues {
    void* keys;
    void* values;
};

struct KernelTime {
    double seconds = 0;
    std::uint64_t launches = 0;
};

class ComputeDevice {
  public:
    explicit ComputeDevice(DeviceInfo info) : info_(std::move(info)) {}
    ComputeDevice(const ComputeDevice&) = delete;
    ComputeDevice& operator=(const ComputeDevice&) = delete;
    virtual ~ComputeDevice() = default;

    [[nodiscard]] const DeviceInfo& info() const { return info_; }

    // Counted in bytes_in_use() until it is freed, which must be before the device closes.
    Memory allocate(std::size_t bytes);
    [[nodiscard]] std::size_t bytes_in_use() const { return bytes_in_use_; }
    // Host memory that downloads reach at full speed.
    virtual Memory allocate_pinned(std::size_t bytes) = 0;

    void upload(void* to, const void* from, std::size_t bytes);
    void download(void* to, const void* from, std::size_t offset, std::size_t bytes);
    // These do not wait, so the host's memory must stay as it is until finish(). The offset is
    // into the device's memory.
    virtual void queue_upload(void* to, std::size_t offset, const void* from,
                              std::size_t bytes) = 0;
    virtual void queue_download(void* to, const void* from, std::size_t offset,
                                std::size_t bytes) = 0;
    virtual void finish() = 0;
    void clear(void* memory, std::size_t bytes);

    // With the token of some memory, another process of this machine can borrow it, and give that
    // to queue_upload() in place of the host's memory. Each gives nothing if it cannot be done.
    using Token = std::array<char, 64>;
    virtual std::optional<Token> lend(void* /*memory*/) { return std::nullopt; }
    virtual Memory borrow(const Token& /*token*/) { return nullptr; }

    // The handle stays valid as long as the device. Launch it through Kernel, which checks types.
    virtual const void* find_kernel(const kernels::Program& program, std::string_view name,
                                    Precision precision) = 0;
    // Whether the driver has refused the tuned kernels of a program, and the portable ones stand
    // in.
    [[nodiscard]] virtual bool lacks_tuned_kernels() const { return false; }
    // The first argument is left for the back end, which fills in the work.
    void launch(const char* name, const void* kernel, Launch launch, std::span<Argument> arguments);

    // An exclusive prefix sum of 32-bit counts, in place, by the back end's own library. The first
    // function gives the scratch memory that it needs, or 0 if there is no such library.
    virtual std::size_t native_scan_bytes(std::uint32_t /*count*/) { return 0; }
    void native_scan(void* values, std::uint32_t count, void* scratch, std::size_t scratch_bytes);

    // The same for a stable sort of pairs by their keys, which overwrites `spare`.
    virtual std::size_t native_sort_bytes(std::uint32_t /*count*/) { return 0; }
    void native_sort(KeysAndValues pairs, KeysAndValues spare, std::uint32_t count, void* scratch,
                     std::size_t scratch_bytes);

    // Gives a function that queues the same work as `work`, at less cost where the back end can.
    // `work` must queue the same launches each time, and must not wait for the device. If the
    // work is `small`, so that it never fills the device, kernels may start before their turn and
    // wait for it. That would take room from a larger kernel.
    virtual std::function<void()> record(std::function<void()> work, bool /*small*/) {
        return work;
    }

    // Queues two pieces of work that do not depend on each other, side by side where the back end
    // can. The aside goes first, so it should be the one that cannot fill the device.
    virtual void overlap(const std::function<void()>& aside, const std::function<void()>& main) {
        aside();
        main();
    }

    // Queues `work`. Where the calling thread does that itself, it calls `attend` every so often.
    virtual void attending(const std::function<void()>& /*attend*/,
                           const std::function<void()>& work) {
        work();
    }

    // Everything that `work` queues or waits for is in a queue with this number, which runs beside
    // the others and in no order with them. That lets transfers overlap kernels.
    virtual void in_lane(int /*lane*/, const std::function<void()>& work) { work(); }

    // Runs `work` and gives the time on the device of each kernel that it launched.
    std::map<std::string, KernelTime> profile(const std::function<void()>& work);
    [[nodiscard]] bool profiling() const { return times_ != nullptr; }

  protected:
    virtual Memory allocate_raw(std::size_t bytes) = 0;
    virtual void queue_clear(void* memory, std::size_t bytes) = 0;
    virtual void queue_kernel(const void* kernel, Launch launch, std::span<Argument> arguments) = 0;
    virtual void queue_scan(void* values, std::uint32_t count, void* scratch, std::size_t bytes);
    virtual void queue_sort(KeysAndValues pairs, KeysAndValues spare, std::uint32_t count,
                            void* scratch, std::size_t bytes);
    // Runs a function that queues one piece of work, and gives the seconds that the work took.
    virtual double time(const std::function<void()>& queue) = 0;

  private:
    template <class Queue>
    void run(const char* name, Queue queue);

    DeviceInfo info_;
    std::size_t bytes_in_use_ = 0;
    std::map<std::string, KernelTime>* times_ = nullptr;
};

}  // namespace springtide
