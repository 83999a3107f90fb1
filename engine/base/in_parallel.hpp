// Loops and arrays of the host that are long enough to share among its cores.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace springtide {

// Calls work(begin, end) for ranges that cover `count` items. Fewer than `least` are not worth
// another thread.
void in_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work,
               std::size_t least = 16384);

template <class Work>
void for_each_in_parallel(std::size_t count, const Work& work) {
    in_ranges(count, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) work(i);
    });
}

// Has the system back memory that holds nothing yet. Left to the one thread that first writes it,
// that takes longer than the writing.
void map_pages(void* memory, std::size_t bytes);

template <class Value>
void reserve_in_parallel(std::vector<Value>& values, std::size_t count) {
    if (count <= values.capacity()) return;
    values.reserve(count);
    map_pages(values.data() + values.size(), (count - values.size()) * sizeof(Value));
}

template <class Value>
std::vector<Value> large_vector(std::size_t count, const Value& value = {}) {
    std::vector<Value> values;
    reserve_in_parallel(values, count);
    values.resize(count, value);
    return values;
}

}  // namespace springtide
