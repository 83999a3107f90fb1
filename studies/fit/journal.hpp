// Every variant that a fit has tried, as CSV. A search that is given the same answers asks the same
// questions, so to resume is to search again and look the answers up here.
#pragma once

#include <map>

#include "engine/compute/device.hpp"
#include "studies/fit/problem.hpp"

namespace springtide::fitting {

class Journal {
  public:
    Journal(std::filesystem::path path, const Problem& problem, Precision precision);

    // Throws InputError if the file is no journal of this problem in this precision.
    void read();
    // Replaces the file in one move.
    void write() const;

    [[nodiscard]] std::size_t size() const { return outcomes_.size(); }
    [[nodiscard]] const Outcome* find(const Numbers& values) const;
    void add(const Numbers& values, const Outcome& outcome);

    // Its default depends on the device, and a search must go on with the one that it had.
    std::size_t population = 0;

  private:
    std::filesystem::path path_;
    std::size_t parameters_;
    std::size_t constraints_;
    std::string precision_;  // as the title starts
    std::string title_;
    std::string header_;
    std::string rows_;
    std::map<Numbers, Outcome> outcomes_;
};

}  // namespace springtide::fitting
