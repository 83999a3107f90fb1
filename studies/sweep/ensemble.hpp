// Runs many variants of a scene at once: merged into one batch on a GPU, and with its own variants
// for each thread on the CPU.
#pragma once

#include <exception>
#include <mutex>

#include "solvers/simulation.hpp"

namespace springtide {

// Both are called on any thread, for several variants at once. A variant may be built and started
// again, if it turns out not to fit in a batch.
struct Variants {
    std::size_t count = 0;
    std::function<Model(std::size_t)> build;
    std::function<void(std::size_t, const Model&, Solver&)> run;
};

// What `build` or `run` throws to leave a variant undone.
class Abandoned : public std::exception {
  public:
    [[nodiscard]] const char* what() const noexcept override { return "it was not run"; }
};

class Ensemble {
  public:
    static constexpr std::size_t largest_batch = 256;

    // If the engine has no strategy, the first variant chooses one for all.
    explicit Ensemble(Engine engine, std::size_t most_at_once = largest_batch);
    Ensemble(const Ensemble&) = delete;
    Ensemble& operator=(const Ensemble&) = delete;
    ~Ensemble();

    // Gives what each variant threw. The others go on, unless it is the device that fails.
    std::vector<std::exception_ptr> run(const Variants& variants);

    // Once a variant has started.
    [[nodiscard]] Accumulate strategy() const { return accumulate_.value_or(Accumulate::gather); }
    [[nodiscard]] bool merges() const { return !lanes_.empty(); }
    [[nodiscard]] bool fills_a_gpu() const { return merges() && engine_.device()->info().gpu; }
    // Such as "up to 256 at once".
    [[nodiscard]] std::string manner() const;
    // That batches have made so far.
    [[nodiscard]] std::uint64_t launches() const;

  private:
    using Failures = std::vector<std::exception_ptr>;
    struct Lane;

    [[nodiscard]] bool on_the_host() const;
    Accumulate strategy_for(const Model& model, const Engine& engine);
    void run_alone(const Variants& variants, std::size_t index, const Model& model,
                   const Engine& engine);
    void run_on_threads(const Variants& variants, Failures& failures);
    std::size_t open_lanes(std::size_t particles);
    // Starts at `first`, and gives where the next batch starts.
    std::size_t run_batch(const Variants& variants, std::size_t first, Failures& failures);

    Engine engine_;
    std::size_t threads_;
    std::size_t most_at_once_;
    std::vector<std::unique_ptr<Lane>> lanes_;
    std::mutex choosing_;
    std::optional<Accumulate> accumulate_;
};

}  // namespace springtide
