// Lets any thread use a device, in a process that may have other users of CUDA.
#pragma once

#include <mutex>

namespace springtide {
class Engine;
}

namespace springtide::api {

struct DeviceParts;

bool is_on_cuda(const Engine& engine);

// A thread that steps without pause cannot keep out one that is waiting.
class FairMutex {
  public:
    void lock() {
        const std::scoped_lock next_in_line(gate_);
        held_.lock();
    }
    void unlock() { held_.unlock(); }

  private:
    std::mutex gate_;
    std::mutex held_;
};

// Gives the calling thread back the GPU that it had, which PyTorch, for one, counts on.
class KeptGpu {
  public:
    explicit KeptGpu(bool needed);
    KeptGpu(const KeptGpu&) = delete;
    KeptGpu& operator=(const KeptGpu&) = delete;
    ~KeptGpu();

  private:
    int index_ = -1;
};

// While it lasts, the device is the calling thread's alone.
class DeviceLock {
  public:
    explicit DeviceLock(const DeviceParts& device);

    // Waits for all work on the GPU, whoever queued it.
    void wait_for_others() const;

    // Lets other threads in while the caller's own code runs.
    template <class Work>
    auto aside(Work work) {
        struct Unlocked {
            std::unique_lock<FairMutex>& lock;
            ~Unlocked() { lock.lock(); }  // NOLINT(bugprone-exception-escape)
        };
        lock_.unlock();
        const Unlocked unlocked{lock_};
        return work();
    }

  private:
    std::unique_lock<FairMutex> lock_;
    bool on_cuda_;
    KeptGpu kept_;
};

}  // namespace springtide::api
