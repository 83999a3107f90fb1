// The window of `springtide view`.
#pragma once

#include "api/player/request.hpp"

namespace springtide::viewer {

Facts show(const Request& request);

}  // namespace springtide::viewer
