// Runs an expression's instructions over a batch of particles. Each is one loop that vectorises, so
// the cost of choosing it is shared by the batch.
#pragma once

#include "kernels/backends/cpu/planes.hpp"
#include "kernels/backends/table.hpp"
#include "kernels/expressions/source.hpp"

// glibc has these for whole vectors, but declares that only under -ffast-math, which would hide
// NaN.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define SINCE_GLIBC_2_22 __attribute__((simd("notinbranch")))
#else
#define SINCE_GLIBC_2_22
#endif
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#define SINCE_GLIBC_2_35 SINCE_GLIBC_2_22
#else
#define SINCE_GLIBC_2_35
#endif

#define LIBRARY_FUNCTION(vectors, name, Real, symbol, ...) \
    __attribute__((const, nothrow)) vectors Real lanes_##name(__VA_ARGS__) __asm__(symbol);
#define OF_ONE(vectors, name)                                \
    LIBRARY_FUNCTION(vectors, name, float, #name "f", float) \
    LIBRARY_FUNCTION(vectors, name, double, #name, double)
#define OF_TWO(vectors, name)                                       \
    LIBRARY_FUNCTION(vectors, name, float, #name "f", float, float) \
    LIBRARY_FUNCTION(vectors, name, double, #name, double, double)
#define MATHS(name) lanes_##name

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// clang-format off
#pragma GCC visibility push(default)
OF_ONE(SINCE_GLIBC_2_22, exp) OF_ONE(SINCE_GLIBC_2_22, log) OF_TWO(SINCE_GLIBC_2_22, pow)
OF_ONE(SINCE_GLIBC_2_22, sin) OF_ONE(SINCE_GLIBC_2_22, cos) OF_ONE(SINCE_GLIBC_2_35, tan)
OF_ONE(SINCE_GLIBC_2_35, asin) OF_ONE(SINCE_GLIBC_2_35, acos) OF_ONE(SINCE_GLIBC_2_35, atan)
OF_ONE(SINCE_GLIBC_2_35, sinh) OF_ONE(SINCE_GLIBC_2_35, cosh) OF_ONE(SINCE_GLIBC_2_35, tanh)
OF_TWO(SINCE_GLIBC_2_35, atan2)
#pragma GCC visibility pop

template <class Real>
class Interpreter {
    // clang-format on
  public:
    using real = Real;
    using E = ExpressionSource<Real>;
    using Lanes = Real[batch_lanes];

    Interpreter(const typename E::Routine& routine, const typename E::Instruction* code,
                const Real* uniforms, const typename E::Clock& clock)
        : routine_(routine),
          code_(code),
          registers_(static_cast<Lanes*>(thread_scratch(routine.registers * sizeof(Lanes)))) {
        fill(INPUT_TIME, uniforms[0] + clock.elapsed);
        fill(INPUT_TIME_STEP, clock.time_step);
        for (uint k = 0; k < routine.uniforms; ++k) fill(INPUT_COUNT + k, uniforms[k]);
        run(0, routine.timed);
    }

    [[nodiscard]] bool reads(uint first, uint count = 1) const {
        return (routine_.inputs_used >> first & ((1U << count) - 1)) != 0;
    }
    [[nodiscard]] Lanes& input(uint slot) const { return registers_[slot]; }
    [[gnu::always_inline]] void put(uint slot, uint lane, typename E::Vec3 value) const {
        registers_[slot][lane] = value.x;
        registers_[slot + 1][lane] = value.y;
        registers_[slot + 2][lane] = value.z;
    }

    void evaluate(bool with_pace = true) const {
        run(routine_.timed, with_pace ? routine_.instructions : routine_.before_pace);
    }
    [[nodiscard]] const Lanes& result(uint k) const { return registers_[routine_.results[k]]; }

  private:
    void fill(uint index, Real value) const {
        for (Real& lane : registers_[index]) lane = value;
    }

    // No instruction's target is one of its operands.
    [[gnu::noinline]] void run(uint begin, uint end) const {
#define NAME(name, value) is_##name,
        enum { EXPRESSION_OPERATIONS(NAME) };
#undef NAME
        Lanes* const registers = registers_;
        for (const auto* next = code_ + begin; next != code_ + end; ++next) {
            Real* __restrict const target = registers[next->target];
            const Real* const first = registers[next->a];
            const Real* const second = registers[next->b];
            const Real* const third = registers[next->c];
#define CASE(name, value)                                                             \
    case is_##name:                                                                   \
        _Pragma("GCC ivdep") IN_LANES for (std::size_t k = 0; k < batch_lanes; ++k) { \
            [[maybe_unused]] const Real a = first[k], b = second[k], c = third[k];    \
            target[k] = (value);                                                      \
        }                                                                             \
        break;
            // NOLINTNEXTLINE(misc-redundant-expression): a != a finds NaN.
            switch (next->operation) {
                EXPRESSION_OPERATIONS(CASE)
                default:
                    break;
            }
#undef CASE
        }
    }

    const typename E::Routine& routine_;
    const typename E::Instruction* code_;
    Lanes* registers_;
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
