// A fit's objective and constraints, as expressions in its parameters, its misfit and statistics of
// its probes.
#pragma once

#include "studies/fit/misfit.hpp"

namespace springtide::fitting {

class Goals {
  public:
    // Throws InputError at the line and column of a mistake.
    Goals(const FitDefinition& fit, const std::vector<Channel>& channels);

    // Those whose statistics are used.
    [[nodiscard]] const std::vector<std::size_t>& channels() const { return channels_; }

    // Each side of an `and` has a gap of its own. This gives the constraint of each gap.
    [[nodiscard]] const std::vector<std::size_t>& owners() const { return owners_; }

    // Throws VariantError if a probe has gaps, or a result is not a number.
    [[nodiscard]] Outcome judge(const Numbers& values, double misfit,
                                const Recording& recording) const;

  private:
    const FitDefinition& fit_;
    std::vector<expression::Variable> variables_;
    expression::Expression objective_;
    std::vector<expression::Expression> conditions_;
    std::vector<std::size_t> owners_;
    std::vector<std::size_t> channels_;
};

}  // namespace springtide::fitting
