// The figures that bench holds beside a target, and beside DualSPHysics 5.4 where that has one.
// Both are for an H100 80GB HBM3 in a machine with 16 Xeon cores.
#pragma once

#include "cli/commands.hpp"

namespace springtide::cli {

class Targets {
  public:
    // `size` says in words what was run. A figure is judged only if that is what its target is for.
    void set(std::string_view name, double value, const std::string& size, bool judged);
    // For those of the part's figures that have neither a value nor a reason yet.
    void skip(std::string_view part, const std::string& reason);

    [[nodiscard]] Json json() const;
    [[nodiscard]] std::string text() const;  // empty if there is nothing to say

  private:
    struct Figure {
        std::optional<double> value;
        std::string note;  // the size, or why there is no value
        bool judged = false;
    };

    std::map<std::size_t, Figure> figures_;  // by the index of the target
};

}  // namespace springtide::cli
