// A fit, checked against its scene and its data: how to make a variant, and how to judge one.
#pragma once

#include "engine/model/solver.hpp"
#include "studies/fit/goals.hpp"

namespace springtide::fitting {

// `values` always has one for each parameter. Any thread may use it.
class Problem {
  public:
    // Throws InputError.
    explicit Problem(FitDefinition fit);
    Problem(const Problem&) = delete;
    Problem& operator=(const Problem&) = delete;
    ~Problem() = default;

    [[nodiscard]] const FitDefinition& definition() const { return fit_; }
    [[nodiscard]] const std::optional<Misfit>& misfit() const { return misfit_; }
    [[nodiscard]] const Goals& goals() const { return *goals_; }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
    [[nodiscard]] std::size_t particles() const { return particles_; }  // at the start values
    // It changes with anything that would change the outcome for the same values.
    [[nodiscard]] std::uint32_t fingerprint() const;

    // Such as "modulus = 2e+05, damping = 310".
    [[nodiscard]] std::string describe(const Numbers& values) const;
    // As --set takes them.
    [[nodiscard]] std::vector<std::string> overrides_at(const Numbers& values) const;
    [[nodiscard]] Model model_at(const Numbers& values) const;

    // `on_the_way` is given the share that is done, and may throw. These throw VariantError.
    Recording record(const Model& model, Solver& solver,
                     const std::function<void(double)>& on_the_way) const;
    [[nodiscard]] Outcome judge(const Numbers& values, const Recording& recording) const;

  private:
    [[nodiscard]] SceneDefinition scene_at(const Numbers& values) const;
    void check_bounds() const;

    FitDefinition fit_;
    Numbers start_;
    std::optional<Misfit> misfit_;
    std::optional<Goals> goals_;
    std::vector<std::string> warnings_;
    std::size_t particles_ = 0;
};

}  // namespace springtide::fitting
