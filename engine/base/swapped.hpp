#pragma once

#include <functional>
#include <utility>

namespace springtide {

// Runs `work` with two values swapped, and swaps them back however it ends.
template <class Value>
void with_swapped(Value& one, Value& other, const std::function<void()>& work) {
    std::swap(one, other);
    try {
        work();
    } catch (...) {
        std::swap(one, other);
        throw;
    }
    std::swap(one, other);
}

}  // namespace springtide
