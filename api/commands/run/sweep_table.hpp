// The files of a sweep, and how each variant ended.
#pragma once

#include "api/commands/common/command.hpp"
#include "engine/io/run/recorder.hpp"
#include "engine/io/run/run_summary.hpp"
#include "studies/sweep/sweep.hpp"

namespace springtide::commands {

class SweepTable {
  public:
    SweepTable(const SweepPlan& sweep, const Options& options);

    // The output's name, with the variant's number.
    [[nodiscard]] std::filesystem::path path_of(std::size_t variant) const;
    // Throws InputError if one cannot be written, or exists and may not be replaced or resumed.
    void check_outputs(const Options& options, bool resume) const;

    // From a file that an earlier command left. It stands unless the variant is run again.
    void note_earlier(std::size_t variant, const RunSummary& run, const RunLimits& limits);
    [[nodiscard]] bool has_finished(std::size_t variant) const {
        return rows_[variant].status == "finished";
    }
    // Any thread may call this, once the variant's file is complete.
    void note(std::size_t variant, const RunResult& result, const Model& model,
              const SolverStatus& status);
    // What a variant threw, if anything.
    void note_failure(std::size_t variant, const std::exception_ptr& failure);
    // Takes each row from the rank that its variant was dealt to.
    void collect_rows(const Ranks& ranks);
    // Writes the table, tells of the failures, and fills in the report. The seconds are of the
    // whole command, and until the first variant started.
    void finish(double seconds, double setup, Report& report);

  private:
    struct Row {
        std::string status = "not started";
        std::string failure;
        double time = 0;
        std::uint64_t steps = 0;
        std::size_t particles = 0;
        std::size_t lost = 0;
        std::map<std::string, double> probes;  // their last values
        double output_seconds = 0;
        bool refused = false;  // as bad input

        NLOHMANN_DEFINE_TYPE_INTRUSIVE(Row, status, failure, time, steps, particles, lost, probes,
                                       output_seconds, refused)
    };

    void note_probes(std::size_t variant, const RunSummary& run);
    [[nodiscard]] std::string csv() const;
    [[nodiscard]] Json json_of(std::size_t variant) const;

    const Console& console_;
    const SweepPlan& sweep_;
    std::filesystem::path output_;
    std::filesystem::path table_;
    std::vector<Row> rows_;
};

}  // namespace springtide::commands
