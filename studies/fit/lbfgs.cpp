// NLopt's L-BFGS, on an augmented Lagrangian. A point and its neighbours, which give the gradients,
// are asked for together. NLopt's own Lagrangian starts with so weak a penalty that it spends
// scores of simulations far outside the constraints.
#include <nlopt.h>

#include <exception>
#include <memory>
#include <stdexcept>

#include "studies/fit/search.hpp"

namespace springtide::fitting {
namespace {

using Optimiser = std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)>;

void check_nlopt(nlopt_result result) {
    if (result == NLOPT_OUT_OF_MEMORY) throw std::bad_alloc();
    if (result == NLOPT_INVALID_ARGS) throw std::logic_error("NLopt refused its arguments");
}

double length_of(const Numbers& numbers) {
    double length = 0;
    for (const double number : numbers) length = std::hypot(length, number);
    return length;
}

double distance_between(Numbers from, const Numbers& to) {
    for (std::size_t k = 0; k < from.size(); ++k) from[k] -= to[k];
    return length_of(from);
}

// The objective is term 0, and the constraints follow.
double term_of(const Outcome& outcome, std::size_t term) {
    return term == 0 ? outcome.objective : outcome.gaps[term - 1];
}

struct Slopes {
    Numbers point;
    Outcome outcome;
    std::vector<Numbers> gradients;  // of each term, unless it failed
    bool flat = false;               // whether some parameter changes no term
};

class Descent {
  public:
    Descent(const Function& function, const SearchOptions& options)
        : function_(function), options_(options), size_(unsigned(options.start.size())) {}

    // It starts again after each change of the multipliers, and since noise can end a line search
    // early, for as long as that gets it anywhere.
    Ending run() {
        constexpr int most_starts = 16;
        Numbers from = options_.start;
        if (!visit(from)) return Ending::stopped;
        if (here_.outcome.failed()) return Ending::stalled;
        for (const Numbers& gradient : here_.gradients) {
            const double length = length_of(gradient);
            scales_.push_back(length > 0 ? 1 / length : 1);
        }
        multipliers_.resize(scales_.size());

        double last_error = HUGE_VAL;
        for (int start = 0; start < most_starts; ++start) {
            descend();
            if (thrown_) std::rethrow_exception(thrown_);
            if (stopped_) return Ending::stopped;
            here_ = lowest_;

            const double error = update_multipliers();
            if (feasible_ &&
                std::max(error, distance_between(from, here_.point)) < options_.tolerance)
                return here_.flat ? Ending::stalled : Ending::converged;
            if (error > std::max(last_error / 4, options_.tolerance)) penalty_ *= 4;
            last_error = error;
            from = here_.point;
        }
        return Ending::stalled;
    }

  private:
    // False if the search is to stop.
    bool visit(const Numbers& point) {
        if (point == here_.point) return true;
        const std::vector<Numbers> points = neighbourhood_of(point, options_.difference);
        const std::optional<std::vector<Outcome>> answer = function_(points);
        stopped_ = !answer;
        if (stopped_) return false;
        const std::vector<Outcome>& outcomes = *answer;
        for (const Outcome& outcome : outcomes) feasible_ |= outcome.violation() == 0;
        here_ = {point, outcomes[0], {}, has_flat_axis(outcomes)};
        for (std::size_t term = 0; !outcomes[0].failed() && term <= outcomes[0].gaps.size();
             ++term) {
            Numbers& gradient = here_.gradients.emplace_back(size_);
            for (unsigned k = 0; k < size_; ++k) {
                // The point itself stands in for a neighbour that failed.
                const std::size_t low = outcomes[2 * k + 1].failed() ? 0 : 2 * k + 1;
                const std::size_t high = outcomes[2 * k + 2].failed() ? 0 : 2 * k + 2;
                const double rise = term_of(outcomes[high], term) - term_of(outcomes[low], term);
                gradient[k] = rise == 0 ? 0 : rise / (points[high][k] - points[low][k]);
            }
        }
        return true;
    }

    // A constraint's gap as a distance. The search comes from outside, so it aims a little within.
    [[nodiscard]] double excess(std::size_t term) const {
        return scales_[term] * term_of(here_.outcome, term) + options_.tolerance / 10;
    }

    double lagrangian(Numbers& gradient) const {
        double value = scales_[0] * here_.outcome.objective;
        gradient.assign(size_, 0);
        for (std::size_t term = 0; term < scales_.size(); ++term) {
            const double pull =
                term == 0 ? 1 : std::max(0.0, multipliers_[term] + penalty_ * excess(term));
            if (term > 0) value += pull * pull / (2 * penalty_);
            for (unsigned k = 0; k < size_; ++k)
                gradient[k] += pull * scales_[term] * here_.gradients[term][k];
        }
        return value;
    }

    // Gives how far the point is from the constraints that bind.
    double update_multipliers() {
        double error = 0;
        for (std::size_t term = 1; term < scales_.size(); ++term) {
            const double move = std::max(excess(term), -multipliers_[term] / penalty_);
            multipliers_[term] += penalty_ * move;
            error = std::max(error, std::abs(move));
        }
        return error;
    }

    // For NLopt, which no exception may cross. It is 0 at the start.
    double give(const double* point, double* gradient) {
        constexpr std::size_t patience = 8;  // points
        Numbers slope(size_);
        double value = 0.1;  // Where there is none: uphill, so that the line search backs away.
        try {
            if (stopped_ || thrown_ || ++idle_ > patience || !visit({point, point + size_})) {
                nlopt_force_stop(optimiser_.get());
            } else if (!here_.outcome.failed()) {
                value = stretch_ * (lagrangian(slope) - origin_);
            }
            // A gain that comes of so short a step is likely to be rounding.
            const bool moved =
                distance_between(here_.point, lowest_.point) > options_.tolerance / 10;
            if (!moved) ++idle_;
            if (value < least_) {
                least_ = value;
                lowest_ = here_;
                if (moved) idle_ = 0;
            }
        } catch (const std::exception&) {
            thrown_ = std::current_exception();
        }
        for (unsigned k = 0; gradient != nullptr && k < size_; ++k)
            gradient[k] = stretch_ * slope[k];
        return value;
    }

    // From here to lowest_.
    void descend() {
        Numbers slope;
        origin_ = lagrangian(slope);
        // The first step is as long as the gradient, so that is made a twentieth of the range.
        stretch_ = length_of(slope) > 0 ? 0.05 / length_of(slope) : 1;
        lowest_ = here_;
        least_ = 0;
        idle_ = 0;

        optimiser_.reset(nlopt_create(NLOPT_LD_LBFGS, size_));
        nlopt_opt_s* const optimiser = optimiser_.get();
        if (optimiser == nullptr) throw std::bad_alloc();
        const auto objective = [](unsigned, const double* at, double* gradient, void* self) {
            return static_cast<Descent*>(self)->give(at, gradient);
        };
        check_nlopt(nlopt_set_min_objective(optimiser, objective, this));
        check_nlopt(nlopt_set_lower_bounds1(optimiser, 0));
        check_nlopt(nlopt_set_upper_bounds1(optimiser, 1));
        check_nlopt(nlopt_set_xtol_abs1(optimiser, options_.tolerance / 10));
        check_nlopt(nlopt_set_vector_storage(optimiser, 10));
        Numbers point = here_.point;
        double value = 0;
        check_nlopt(nlopt_optimize(optimiser, point.data(), &value));
    }

    const Function& function_;
    const SearchOptions& options_;
    unsigned size_;
    Slopes here_;
    bool feasible_ = false;  // whether any point has been
    bool stopped_ = false;
    std::exception_ptr thrown_;

    Numbers scales_;  // give each term a gradient of length 1 at the start
    Numbers multipliers_;
    double penalty_ = 50;

    // Of one descent.
    Optimiser optimiser_{nullptr, nlopt_destroy};
    double origin_ = 0;
    double stretch_ = 1;
    double least_ = 0;
    Slopes lowest_;
    std::size_t idle_ = 0;  // points since it moved, of which those close by count twice
};

}  // namespace

Ending search_by_lbfgs(const Function& function, const SearchOptions& options) {
    return Descent(function, options).run();
}

}  // namespace springtide::fitting
