// The scene's own forces and spring laws, from docs/expressions.md, one particle at a time.
#pragma once

#include <algorithm>

#include "engine/model/formulas/pace.hpp"
#include "engine/model/formulas/samples.hpp"
#include "solvers/reference/solids/solid_state.hpp"

namespace springtide::reference {

class FormulaEquations {
  public:
    explicit FormulaEquations(const Model& model) : model_(model), scene_(model.scene) {
        for (const bool of_fluids : {false, true}) {
            const Formula total = total_acceleration(scene_, of_fluids);
            if (!total.expression.results.empty())
                force_stiffenings_[int(of_fluids)] = stiffening_of_force(model, total, of_fluids);
        }
        for (std::size_t k = 0; k < model.structure->objects.size(); ++k) {
            law_stiffenings_.push_back(tension_of(scene_, k) != nullptr
                                           ? stiffening_of_law(model, k)
                                           : expression::Expression());
        }
        if (const auto all = force_formulas(scene_); !all.empty()) inputs_ = all[0]->inputs;
    }

    // Before the forces of each step.
    void begin(double time, double time_step) {
        inputs_[slots::time] = time;
        time_step_ = time_step;
        stiffening_ = 0;
    }

    // As that of elements, among what has been evaluated since.
    [[nodiscard]] double stiffening() const { return stiffening_; }

    double tension(const Spring& spring, const SolidState& state, double length, double rate) {
        const SpringLaw& law = model_.structure->springs.materials[spring.material].law;
        set_vector(inputs_, slots::position,
                   (state.position[spring.a] + state.position[spring.b]) / 2);
        set_vector(inputs_, slots::velocity,
                   (state.velocity[spring.a] + state.velocity[spring.b]) / 2);
        inputs_[slots::length] = length;
        inputs_[slots::rest_length] = spring.rest_length;
        inputs_[slots::rate] = rate;
        inputs_[slots::stiffness] = law.stiffness;
        inputs_[slots::damping] = law.damping;
        inputs_[slots::lightness] = law.lightness;
        const std::size_t solid = solid_of(spring.a);
        stiffening_ = std::max(stiffening_, law_stiffenings_[solid].evaluate(inputs_));
        return tension_of(scene_, solid)->expression.evaluate(inputs_);
    }

    // `others` is the force of all else, less gravity.
    Vector force_on_fluid(const Particles& state, std::size_t i, const Vector& others) {
        return force_on(state.object[i], state.mass[i], state.position[i], state.velocity[i],
                        others, time_step_ / 2);
    }

    Vector force_on_solid(const SolidState& state, std::size_t i, const Vector& others) {
        const Structure& structure = *model_.structure;
        if (scene_.forces.empty() || structure.pinned[i] || !state.present[i])
            return Vector::Zero();
        return force_on(std::uint32_t(scene_.fluids.size() + solid_of(i)), structure.mass[i],
                        state.position[i], state.velocity[i], others,
                        structure.carried[i] ? 0 : time_step_ / 2);
    }

  private:
    [[nodiscard]] std::size_t solid_of(std::size_t point) const {
        const std::vector<SolidObject>& objects = model_.structure->objects;
        const auto ended = [&](const SolidObject& one) { return one.first + one.count <= point; };
        return std::size_t(std::ranges::partition_point(objects, ended) - objects.begin());
    }

    // The velocity is `lag` seconds behind the position.
    Vector force_on(std::uint32_t object, double mass, const Vector& position,
                    const Vector& velocity, const Vector& others, double lag) {
        const auto& stiffening = force_stiffenings_[int(model_.is_fluid(object))];
        if (stiffening.results.empty()) return Vector::Zero();
        set_vector(inputs_, slots::position, position);
        inputs_[slots::mass] = mass;
        inputs_[slots::object] = object;
        const auto acceleration_at = [&](const Vector& speed) {
            set_vector(inputs_, slots::velocity, speed);
            Vector sum = Vector::Zero();
            for (const ForceDefinition& force : scene_.forces) {
                if (std::ranges::binary_search(force.objects, object))
                    sum += force.acceleration->vector_at(inputs_);
            }
            return sum;
        };
        Vector guess = acceleration_at(velocity);
        stiffening_ = std::max(stiffening_, stiffening.evaluate(inputs_));
        if (!guess.allFinite()) return guess;
        return mass * acceleration_at(velocity +
                                      lag * (guess + others / mass + scene_.simulation.gravity));
    }

    const Model& model_;
    const SceneDefinition& scene_;
    std::array<expression::Expression, 2> force_stiffenings_;  // of solids, and of fluids
    std::vector<expression::Expression> law_stiffenings_;
    Inputs inputs_ = Inputs(slots::parameters);
    double time_step_ = 0;
    double stiffening_ = 0;
};

}  // namespace springtide::reference
