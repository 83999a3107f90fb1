// An expression on a device: its kernel, and the arguments that every such kernel starts with.
#pragma once

#include "engine/compute/run_time/run_time_kernels.hpp"
#include "engine/scene/formula.hpp"
#include "engine/step/particle_store.hpp"
#include "kernels/expressions/source.hpp"
#include "solvers/formulas/kernel_text.hpp"

namespace springtide {

static_assert(slots::time == INPUT_TIME && slots::position == INPUT_POSITION &&
              slots::velocity == INPUT_VELOCITY && slots::time_step == INPUT_TIME_STEP &&
              slots::mass == INPUT_MASS && slots::others == INPUT_OTHERS &&
              slots::object == INPUT_OBJECT && slots::free == INPUT_FREE &&
              slots::length == INPUT_LENGTH && slots::rest_length == INPUT_REST_LENGTH &&
              slots::rate == INPUT_RATE && slots::stiffness == INPUT_STIFFNESS &&
              slots::damping == INPUT_DAMPING && slots::lightness == INPUT_LIGHTNESS &&
              slots::parameters == INPUT_COUNT);

template <class Real, FormulaKernel Which>
class DeviceFormula {
  public:
    using E = kernels::ExpressionSource<Real>;

    DeviceFormula(const Model& model, const ParticleStore<Real>& store, const Lowered& lowered)
        : frame(frame_of(model, store.layout)),
          grid_(store.grid()),
          routine_(routine_of(lowered)),
          code_(store.kernels.device, code_of(lowered)),
          uniforms_(store.kernels.device,
                    std::vector<Real>(lowered.uniforms.begin(), lowered.uniforms.end())),
          kernel_(kernel_for(store.kernels.device, lowered)) {}

    void begin_batch(double time) {
        if ((routine_.inputs_used & 1U << slots::time) != 0) uniforms_.upload({Real(time)});
    }

    template <class... Arguments>
    void operator()(Launch launch, Arguments&&... arguments) const {
        kernel_(launch, grid_, frame, routine_, code_, uniforms_, arguments...);
    }

    typename E::Frame frame;

  private:
    using Signature = std::conditional_t<Which == FormulaKernel::push_points,
                                         typename E::PushPoints, typename E::PullLinks>;

    static typename E::Frame frame_of(const Model& model, const GridLayout<Real>& layout) {
        const Bounds box = model.numerics.solid.grid_box.value_or(model.domain);
        const auto home =
            layout.home_of(Vector::Zero().cwiseMax(box.min()).cwiseMin(box.max())).first;
        typename E::Frame made{};
        made.corner =
            to_vec3<Real>({layout.coordinate(0, home.x, 0), layout.coordinate(1, home.y, 0),
                           layout.coordinate(2, home.z, 0)});
        made.metres_per_unit = Real(1 / layout.units_per_metre());
        made.gravity = to_vec3<Real>(model.scene.simulation.gravity);
        made.x = home.x;
        made.y = home.y;
        made.z = home.z;
        return made;
    }

    static typename E::Routine routine_of(const Lowered& lowered) {
        typename E::Routine routine{std::uint32_t(lowered.uniforms.size()),
                                    lowered.registers,
                                    lowered.timed,
                                    std::uint32_t(lowered.steps.size()),
                                    {},
                                    lowered.inputs_used,
                                    lowered.before_last};
        std::ranges::copy(lowered.results, routine.results);
        return routine;
    }

    static std::vector<typename E::Instruction> code_of(const Lowered& lowered) {
        std::vector<typename E::Instruction> code;
        code.reserve(lowered.steps.size());
        for (const auto& [operation, target, operands] : lowered.steps) {
            code.push_back({std::uint32_t(operation) - std::uint32_t(expression::Operation::negate),
                            target, operands[0], operands[1], operands[2]});
        }
        return code;
    }

    static Kernel<Signature> kernel_for(ComputeDevice& device, const Lowered& lowered) {
        constexpr Precision precision = Kernels<Real>::precision;
        const Backend backend = device.info().backend;
        if (backend == Backend::cpu)
            return {device, kernels::program<kernels::Expressions>(), name_of(Which), precision};
        const RunTimeKernel made = run_time_kernel(
            device.info(), kernel_text(lowered, Which, backend, precision), name_of(Which));
        return {device, made.program, made.name, precision};
    }

    typename E::Grid grid_;
    typename E::Routine routine_;
    Buffer<typename E::Instruction> code_;
    Buffer<Real> uniforms_;
    Kernel<Signature> kernel_;
};

}  // namespace springtide
