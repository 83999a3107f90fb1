// The main figures of bench, which end its report in one table.
#pragma once

#include "api/commands/common/command.hpp"

namespace springtide::commands {

class Summary {
  public:
    // `size` says in words what was run.
    void set(std::string_view name, double value, const std::string& size);
    // Gives a reason to each of the part's figures that has neither a value nor a reason yet.
    void skip(std::string_view part, const std::string& reason);

    [[nodiscard]] Json json() const;
    [[nodiscard]] std::string text() const;  // empty if there is nothing to say

  private:
    struct Result {
        std::optional<double> value;
        std::string note;  // the size, or why there is no value
    };

    std::map<std::size_t, Result> results_;  // by the figure's place in the table
};

}  // namespace springtide::commands
