// NLopt's L-BFGS, within its augmented Lagrangian where there are constraints. A point and its
// neighbours, which give the gradients, are asked for together.
#include <nlopt.h>

#include <exception>
#include <memory>
#include <stdexcept>

#include "solvers/fit/search.hpp"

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

// The objective is term 0, and the constraints follow.
double term_of(const Outcome& outcome, std::size_t term) {
    return term == 0 ? outcome.objective : outcome.gaps[term - 1];
}

struct Slopes {
    Numbers point;
    Outcome outcome;
    std::vector<Numbers> gradients;  // of each term, unless it failed
};

class Descent {
  public:
    Descent(const Function& function, const SearchOptions& options)
        : function_(function), options_(options), size_(unsigned(options.start.size())) {}

    // Noise can end a line search early, so it starts again for as long as that gets it anywhere.
    Ending run() {
        for (Numbers from = options_.start;; from = best_point_) {
            if (!visit(from)) return Ending::stopped;
            if (here_.outcome.failed()) return Ending::stalled;
            descend(from);
            if (thrown_) std::rethrow_exception(thrown_);
            if (stopped_) return Ending::stopped;
            for (unsigned k = 0; k < size_; ++k) from[k] -= best_point_[k];
            // A neighbour may be the best by noise alone.
            if (length_of(from) < options_.tolerance + options_.difference)
                return best_.violation() == 0 ? Ending::converged : Ending::stalled;
        }
    }

  private:
    // False if the search is to stop.
    bool visit(const Numbers& point) {
        if (point == here_.point) return true;
        std::vector<Numbers> points(2 * size_ + 1, point);
        for (unsigned k = 0; k < size_; ++k) {
            points[2 * k + 1][k] = std::max(point[k] - options_.difference, 0.0);
            points[2 * k + 2][k] = std::min(point[k] + options_.difference, 1.0);
        }
        const std::optional<std::vector<Outcome>> answer = function_(points);
        stopped_ = !answer;
        if (stopped_) return false;
        const std::vector<Outcome>& outcomes = *answer;
        ++idle_;
        for (std::size_t k = 0; k < points.size(); ++k) {
            if (!outcomes[k].beats(best_)) continue;
            best_ = outcomes[k];
            best_point_ = points[k];
            idle_ = 0;
        }
        here_ = {point, outcomes[0], {}};
        for (std::size_t term = 0; !outcomes[0].failed() && term <= best_.gaps.size(); ++term) {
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

    // For NLopt, which no exception may cross.
    double give(std::size_t term, const double* point, double* gradient) {
        const std::size_t patience = (scales_.size() > 1 ? 40 : 8) + std::size_t{size_};
        bool going = false;
        try {
            going = !stopped_ && !thrown_ && idle_ < patience && visit({point, point + size_});
        } catch (const std::exception&) {
            thrown_ = std::current_exception();
        }
        if (!going) nlopt_force_stop(optimiser_.get());
        const bool known = going && !here_.outcome.failed();
        for (unsigned k = 0; gradient != nullptr && k < size_; ++k)
            gradient[k] = known ? scales_[term] * here_.gradients[term][k] : 0;
        // Uphill of the start, so that the line search backs away.
        if (!known) return term == 0 ? 0.1 : 0;
        // It aims a little within the constraints, as it comes to them from outside.
        const double shift = term == 0 ? -scales_[0] * origin_ : options_.tolerance / 10;
        return scales_[term] * term_of(here_.outcome, term) + shift;
    }

    [[nodiscard]] Optimiser make(nlopt_algorithm algorithm) const {
        Optimiser optimiser(nlopt_create(algorithm, size_), nlopt_destroy);
        if (!optimiser) throw std::bad_alloc();
        check_nlopt(nlopt_set_lower_bounds1(optimiser.get(), 0));
        check_nlopt(nlopt_set_upper_bounds1(optimiser.get(), 1));
        check_nlopt(nlopt_set_xtol_abs1(optimiser.get(), options_.tolerance / 20));
        // Its default grows with the number of evaluations allowed.
        check_nlopt(nlopt_set_vector_storage(optimiser.get(), 10));
        return optimiser;
    }

    void descend(Numbers point) {
        // The first step is as long as the gradient, so that is made a twentieth of the range. A
        // constraint becomes a distance.
        scales_.clear();
        for (const Numbers& gradient : here_.gradients) {
            const double length = length_of(gradient);
            scales_.push_back((scales_.empty() ? 0.05 : 1) / (length > 0 ? length : 1));
        }
        origin_ = here_.outcome.objective;
        idle_ = 0;

        const auto constraints = unsigned(scales_.size() - 1);
        optimiser_ = make(constraints > 0 ? NLOPT_AUGLAG : NLOPT_LD_LBFGS);
        const auto objective = [](unsigned, const double* at, double* gradient, void* self) {
            return static_cast<Descent*>(self)->give(0, at, gradient);
        };
        const auto gaps = [](unsigned count, double* values, unsigned size, const double* at,
                             double* gradients, void* self) {
            for (std::size_t k = 0; k < count; ++k) {
                values[k] = static_cast<Descent*>(self)->give(
                    k + 1, at, gradients == nullptr ? nullptr : gradients + k * size);
            }
        };
        check_nlopt(nlopt_set_min_objective(optimiser_.get(), objective, this));
        if (constraints > 0) {
            const Numbers slack(constraints, options_.tolerance / 10);
            check_nlopt(nlopt_set_local_optimizer(optimiser_.get(), make(NLOPT_LD_LBFGS).get()));
            check_nlopt(nlopt_add_inequality_mconstraint(optimiser_.get(), constraints, gaps, this,
                                                         slack.data()));
            // It need not visit anything new to go round.
            check_nlopt(nlopt_set_maxeval(optimiser_.get(), 10'000));
        }
        double least = 0;
        check_nlopt(nlopt_optimize(optimiser_.get(), point.data(), &least));
    }

    const Function& function_;
    const SearchOptions& options_;
    unsigned size_;
    Optimiser optimiser_{nullptr, nlopt_destroy};
    Slopes here_;
    Numbers scales_;  // of each term
    double origin_ = 0;
    Outcome best_;
    Numbers best_point_;
    std::size_t idle_ = 0;  // visits since the best
    bool stopped_ = false;
    std::exception_ptr thrown_;
};

}  // namespace

Ending search_by_lbfgs(const Function& function, const SearchOptions& options) {
    return Descent(function, options).run();
}

}  // namespace springtide::fitting
