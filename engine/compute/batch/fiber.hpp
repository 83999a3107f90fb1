// A function with a stack of its own, which can pause anywhere. Threads would work too, but waking
// hundreds of them takes longer than the GPU takes to run their simulations' steps.
#pragma once

#include <functional>
#include <memory>

namespace springtide {

class Fiber {
  public:
    // `body` must not throw, and must be resumed until it has ended.
    explicit Fiber(std::function<void()> body);
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;
    ~Fiber();

    // Runs the body until it pauses or ends, on whichever thread calls this.
    void resume();
    // Returns control to resume(). Only the body may call it, and not while handling an exception.
    void pause();
    [[nodiscard]] bool ended() const;

  private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace springtide
