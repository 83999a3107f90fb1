// A kernel's batched form does the same launch for many simulations at once. The second dimension
// of its grid picks a row of a table, and that row holds one simulation's arguments.
#pragma once

#include <cstddef>

namespace springtide::kernels {

// Rows start at multiples of this.
constexpr std::size_t row_alignment = 32;

// Where an argument starts, after others that end at `end`. The host knows only its size, so it is
// aligned as strictly as a type of that size could be.
constexpr std::size_t place_in_row(std::size_t end, std::size_t size) {
    const std::size_t lowest_bit = size & (~size + 1);
    const std::size_t alignment = lowest_bit < row_alignment ? lowest_bit : row_alignment;
    return (end + alignment - 1) / alignment * alignment;
}

// For CUDA's functions. The second gives null if there is no batched form.
void register_batched_form(const void* lone, const void* batched);
const void* batched_form_of(const void* lone);

}  // namespace springtide::kernels
