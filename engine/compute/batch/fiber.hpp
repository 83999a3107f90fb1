// A function with a stack of its own, which can pause anywhere. Threads would do, but hundreds of
// them take longer to wake than a GPU takes over their steps.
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
    // For the body, but not while it handles an exception.
    void pause();
    [[nodiscard]] bool ended() const;

  private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace springtide
