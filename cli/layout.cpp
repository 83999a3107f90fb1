// springtide layout: draw a graph.
#include "cli/commands.hpp"
#include "engine/model/errors.hpp"

namespace springtide::cli {

Report layout(const Options& /*options*/) {
    throw InputError("layout", "it is not supported by this version.");
}

}  // namespace springtide::cli
