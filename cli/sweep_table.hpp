// The files of a sweep, and how each variant ended.
#pragma once

#include "cli/commands.hpp"
#include "engine/io/recorder.hpp"
#include "solvers/variants/sweep.hpp"

namespace springtide::cli {

class SweepTable {
  public:
    SweepTable(const SweepPlan& sweep, const Options& options);

    // The output's name, with the variant's number.
    [[nodiscard]] std::filesystem::path path_of(std::size_t variant) const;
    // Throws InputError if one cannot be written, or exists and may not be replaced or resumed.
    void check_outputs(Options options, bool resume) const;

    // Any thread may call this, once the variant's file is complete.
    void note(std::size_t variant, const RunResult& result, const Model& model,
              const Status& status);
    // Writes the table, tells of the failures, and fills in the report.
    void finish(const std::vector<std::exception_ptr>& failures, double seconds, Report& report);

  private:
    struct Row {
        std::string status = "not started";
        std::string failure;
        double time = 0;
        std::uint64_t steps = 0;
        std::size_t particles = 0;
        std::size_t lost = 0;
        std::map<std::string, double> probes;  // their last values
    };

    [[nodiscard]] std::string csv() const;
    [[nodiscard]] Json json_of(std::size_t variant) const;

    const SweepPlan& sweep_;
    std::filesystem::path output_;
    std::filesystem::path table_;
    std::vector<Row> rows_;
};

}  // namespace springtide::cli
