// How far a variant's probes are from the measurements, as one number.
#pragma once

#include "studies/compare/channels.hpp"
#include "studies/compare/score.hpp"
#include "studies/fit/fit_file.hpp"

namespace springtide::fitting {

// A variant's probes.
struct Recording {
    Numbers times;  // s
    std::vector<Channel> channels;

    // Throws VariantError if the channel has no value at one of the times from `from` to `to`.
    void check_whole(std::size_t channel, double from, double to) const;
};

class Misfit {
  public:
    struct Column {
        std::size_t channel;
        Trace measured;
        double spread;  // that its errors are divided by
        double weight;
    };

    // The fit must have data. Throws InputError if there is nothing in them to match.
    Misfit(const FitDefinition& fit, const std::vector<Channel>& channels, double duration,
           std::vector<std::string>& warnings);

    [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
    // Of the last measurement that counts, s.
    [[nodiscard]] double last_time() const { return last_time_; }

    // These throw VariantError if a probe has gaps.
    [[nodiscard]] Score score_of(const Column& column, const Recording& recording) const;
    // The weighted mean over the columns of (RMS error / spread)².
    [[nodiscard]] double of(const Recording& recording) const;

  private:
    std::vector<Column> columns_;
    ScoreOptions how_;
    bool displacement_;
    double last_time_ = 0;
};

}  // namespace springtide::fitting
