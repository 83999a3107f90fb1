// Keeps the variants that run at once on the host within its memory.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace springtide {

class MemoryBudget {
  public:
    explicit MemoryBudget(std::size_t bytes) : bytes_(bytes) {}

    // A variant's size is known only once it is built, so it waits for room for the largest so far.
    // One that is alone never waits.
    class Share {
      public:
        explicit Share(MemoryBudget& of) : of_(of) {
            std::unique_lock lock(of.mutex_);
            const auto guess = [&] { return of.largest_ > 0 ? of.largest_ : of.bytes_; };
            of.changed_.wait(lock,
                             [&] { return of.taken_ == 0 || of.taken_ + guess() <= of.bytes_; });
            of.taken_ += bytes_ = guess();
        }
        Share(const Share&) = delete;
        Share& operator=(const Share&) = delete;
        ~Share() { resize(0); }

        void resize(std::size_t bytes) {
            const std::scoped_lock lock(of_.mutex_);
            of_.taken_ = of_.taken_ - bytes_ + bytes;
            of_.largest_ = std::max(of_.largest_, bytes_ = bytes);
            of_.changed_.notify_all();
        }

      private:
        MemoryBudget& of_;
        std::size_t bytes_ = 0;
    };

  private:
    std::size_t bytes_;
    std::size_t taken_ = 0;
    std::size_t largest_ = 0;
    std::mutex mutex_;
    std::condition_variable changed_;
};

}  // namespace springtide
