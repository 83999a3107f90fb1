#include "engine/compute/batch/fiber.hpp"

#include <sys/mman.h>

#include <boost/context/fiber.hpp>
#include <new>

// clang-tidy comes without the sanitizer's headers.
#if defined(__SANITIZE_ADDRESS__) && !defined(__clang_analyzer__)
#define TELLS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace springtide {

struct StackBounds {
    const void* bottom = nullptr;
    std::size_t size = 0;
};

namespace {

namespace context = boost::context;

// Boost's own needs a part of its static library that cannot go into a shared one.
struct GuardedStacks {
    static constexpr std::size_t bytes = 2U << 20U;  // Only the pages that are touched take memory.
    static constexpr std::size_t guard = 1U << 16U;

    static context::stack_context allocate() {
        void* const bottom = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
        if (bottom == MAP_FAILED) throw std::bad_alloc();
        context::stack_context stack;
        stack.size = bytes;
        stack.sp = static_cast<char*>(bottom) + bytes;
        if (mprotect(bottom, guard, PROT_NONE) == 0) return stack;
        deallocate(stack);
        throw std::bad_alloc();
    }

    static void deallocate(const context::stack_context& stack) {
        munmap(static_cast<char*>(stack.sp) - bytes, bytes);
    }
};

// AddressSanitizer must be told of each change of stack.
#ifdef TELLS_SANITIZER
void leave_stack(void** kept, StackBounds to) {
    __sanitizer_start_switch_fiber(kept, to.bottom, to.size);
}
void reach_stack(void* kept, StackBounds& from) {
    __sanitizer_finish_switch_fiber(kept, &from.bottom, &from.size);
}
void wipe_stack(StackBounds stack) { __asan_unpoison_memory_region(stack.bottom, stack.size); }
#else
void leave_stack(void** /*kept*/, StackBounds /*to*/) {}
void reach_stack(void* /*kept*/, StackBounds& /*from*/) {}
void wipe_stack(StackBounds /*stack*/) {}
#endif

}  // namespace

struct Fiber::State {
    context::fiber inside;
    context::fiber outside;
    StackBounds own_stack;
    StackBounds outer_stack;
};

Fiber::Fiber(std::function<void()> body) : state_(std::make_unique<State>()) {
    const context::stack_context stack = GuardedStacks::allocate();
    state_->own_stack = {static_cast<char*>(stack.sp) - stack.size, stack.size};
    auto start = [&state = *state_, body = std::move(body)](context::fiber&& outside) {
        reach_stack(nullptr, state.outer_stack);
        state.outside = std::move(outside);
        body();
        leave_stack(nullptr, state.outer_stack);
        return std::move(state.outside);
    };
    state_->inside = {std::allocator_arg, context::preallocated(stack.sp, stack.size, stack),
                      GuardedStacks(), std::move(start)};
}

Fiber::~Fiber() = default;

void Fiber::resume() {
    void* kept = nullptr;
    StackBounds ignored;
    leave_stack(&kept, state_->own_stack);
    state_->inside = std::move(state_->inside).resume();
    reach_stack(kept, ignored);
    if (ended()) wipe_stack(state_->own_stack);
}

void Fiber::pause() {
    void* kept = nullptr;
    leave_stack(&kept, state_->outer_stack);
    state_->outside = std::move(state_->outside).resume();
    reach_stack(kept, state_->outer_stack);
}

bool Fiber::ended() const { return !state_->inside; }

}  // namespace springtide
