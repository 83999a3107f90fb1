#include "studies/fit/fitter.hpp"

#include <utility>

#include "studies/sweep/probe_history.hpp"

namespace springtide::fitting {
namespace {

// A generation that fills a GPU takes little longer than one that does not, and fewer are needed.
std::size_t usual_population(const Problem& problem, const Ensemble& ensemble) {
    const std::size_t least = 6 + 3 * problem.definition().parameters.size();
    if (!ensemble.fills_a_gpu()) return least;
    return std::max(least, std::min<std::size_t>(128, 200'000 / (problem.particles() + 1)));
}

// By the numbers of their variants.
std::map<std::size_t, Outcome> outcomes_of_all(const Ranks& ranks,
                                               const std::map<std::size_t, Outcome>& own) {
    struct Head {
        std::size_t variant, gaps, letters;
        double objective;
    };
    std::vector<Head> heads;
    Numbers gaps;
    std::vector<char> letters;
    for (const auto& [variant, outcome] : own) {
        heads.push_back({variant, outcome.gaps.size(), outcome.failure.size(), outcome.objective});
        std::ranges::copy(outcome.gaps, std::back_inserter(gaps));
        std::ranges::copy(outcome.failure, std::back_inserter(letters));
    }
    gaps = ranks.join(gaps);
    letters = ranks.join(letters);
    std::map<std::size_t, Outcome> all;
    const double* gap = gaps.data();
    const char* letter = letters.data();
    for (const Head& head : ranks.join(heads)) {
        all[head.variant] = {head.objective, {gap, gap + head.gaps}, {letter, head.letters}};
        gap += head.gaps;
        letter += head.letters;
    }
    return all;
}

}  // namespace

Fitter::Fitter(const Problem& problem, Ensemble& ensemble, Journal& journal, Watcher watcher,
               const Ranks& ranks)
    : problem_(problem),
      plan_(problem.definition().plan),
      ensemble_(ensemble),
      journal_(journal),
      watcher_(std::move(watcher)),
      ranks_(ranks) {
    if (journal.population == 0) journal.population = usual_population(problem, ensemble);
    journal.population = ranks.most(plan_.population.value_or(journal.population));
    const std::size_t size = problem.definition().parameters.size();
    const std::size_t round = plan_.method == Method::cma_es ? population() : 2 * size + 1;
    most_evaluations_ = plan_.evaluations.value_or((150 + 25 * size) * round);
}

Ending Fitter::run() {
    SearchOptions options{{}, plan_.tolerance, population(), plan_.seed, plan_.difference};
    for (const Parameter& parameter : problem_.definition().parameters)
        options.start.push_back(std::clamp(parameter.share_of(parameter.start), 0.0, 1.0));
    const Function function = [this](const std::vector<Numbers>& points) { return answer(points); };
    return plan_.method == Method::cma_es ? search_by_cma_es(function, options)
                                          : search_by_lbfgs(function, options);
}

// A round that the limit cuts short is still simulated, and ends the search.
std::optional<std::vector<Outcome>> Fitter::answer(const std::vector<Numbers>& points) {
    std::vector<Numbers> variants = points;
    variants.resize(std::min(points.size(), most_evaluations_ - state_.trials.size()));
    std::vector<Numbers> untried;
    for (Numbers& values : variants) {
        for (std::size_t k = 0; k < values.size(); ++k)
            values[k] = problem_.definition().parameters[k].value_at(values[k]);
        if (journal_.find(values) == nullptr && std::ranges::count(untried, values) == 0)
            untried.push_back(values);
    }
    if (!untried.empty()) fill_journal(untried);

    std::vector<Outcome> outcomes;
    for (const Numbers& values : variants) {
        const Outcome* const outcome = journal_.find(values);
        if (outcome == nullptr) continue;
        state_.trials.push_back({values, *outcome});
        if (outcome->beats(state_.trials[state_.best].outcome))
            state_.best = state_.trials.size() - 1;
        outcomes.push_back(*outcome);
    }
    if (state_.interrupted || outcomes.empty()) return std::nullopt;
    ++state_.rounds;
    if (!untried.empty()) watcher_.after_round(state_);
    if (outcomes.size() < points.size()) return std::nullopt;
    return outcomes;
}

void Fitter::fill_journal(const std::vector<Numbers>& variants) {
    const std::vector<std::size_t> dealt = ranks_.dealt(variants.size());
    std::vector<Numbers> own(dealt.size());
    std::ranges::transform(dealt, own.begin(), [&](std::size_t k) { return variants[k]; });
    std::vector<Outcome> outcomes(own.size());
    const std::vector<std::exception_ptr> failures =
        simulate(own, [&](std::size_t k, const Recording& recording) {
            outcomes[k] = problem_.judge(own[k], recording);
        });
    std::exception_ptr fatal;
    std::map<std::size_t, Outcome> done;
    for (std::size_t k = 0; k < own.size(); ++k) {
        try {
            if (failures[k]) std::rethrow_exception(failures[k]);
        } catch (const Abandoned&) {
            continue;
        } catch (const InputError& error) {
            outcomes[k].failure = error.what();
        } catch (const VariantError& error) {
            outcomes[k].failure = error.what();
        } catch (const std::exception&) {
            // The fault of the machine, and not of these values.
            fatal = failures[k];
            continue;
        }
        done[dealt[k]] = outcomes[k];
    }
    for (const auto& [k, outcome] : outcomes_of_all(ranks_, done)) {
        journal_.add(variants[k], outcome);
        ++state_.simulated;
    }
    state_.interrupted = ranks_.any(state_.interrupted);
    if (ranks_.leads()) journal_.write();
    if (fatal) std::rethrow_exception(fatal);
}

std::vector<std::exception_ptr> Fitter::simulate(
    const std::vector<Numbers>& variants, const std::function<void(std::size_t, Recording)>& take) {
    std::mutex mutex;
    Numbers shares(variants.size());
    double done = 0;
    const auto note = [&](std::size_t k, double share) {
        const std::lock_guard lock(mutex);
        done += share - std::exchange(shares[k], share);
        if (!state_.interrupted)
            state_.interrupted = !watcher_.carry_on(done / double(shares.size()));
        if (state_.interrupted && share < 1) throw Abandoned();
    };
    const auto build = [&](std::size_t k) {
        note(k, 0);
        return problem_.model_at(variants[k]);
    };
    const auto simulate_one = [&](std::size_t k, const Model& model, Solver& solver) {
        take(k, problem_.record(model, solver, [&](double share) { note(k, share); }));
    };
    return ensemble_.run({variants.size(), build, simulate_one});
}

std::optional<Recording> Fitter::record_best() {
    std::optional<Recording> best;
    const auto failures =
        simulate({state_.trials[state_.best].values},
                 [&](std::size_t /*only*/, Recording recording) { best = std::move(recording); });
    if (failures[0] && !state_.interrupted) std::rethrow_exception(failures[0]);
    return best;
}

}  // namespace springtide::fitting
