#pragma once

#include <cstddef>

namespace springtide {

// How many pieces of a size it takes to cover a count.
constexpr std::size_t rounded_up_quotient(std::size_t count, std::size_t by) {
    return (count + by - 1) / by;
}

}  // namespace springtide
