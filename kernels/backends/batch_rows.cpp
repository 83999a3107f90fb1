#include "kernels/backends/batch_rows.hpp"

#include <map>
#include <mutex>

namespace springtide::kernels {
namespace {

struct BatchedForms {
    std::mutex mutex;
    std::map<const void*, const void*> of_function;
};

// It is first used while the tables of kernels are initialised.
BatchedForms& batched_forms() {
    static BatchedForms batched;
    return batched;
}

}  // namespace

void register_batched_form(const void* lone, const void* batched) {
    const std::lock_guard lock(batched_forms().mutex);
    batched_forms().of_function[lone] = batched;
}

const void* batched_form_of(const void* lone) {
    const std::lock_guard lock(batched_forms().mutex);
    return batched_forms().of_function[lone];
}

}  // namespace springtide::kernels
