#include "kernels/rows.hpp"

#include <map>
#include <mutex>

namespace springtide::kernels {
namespace {

struct TwinsInRows {
    std::mutex mutex;
    std::map<const void*, const void*> of_function;
};

// It is first used while the tables of kernels are initialised.
TwinsInRows& twins_in_rows() {
    static TwinsInRows twins;
    return twins;
}

}  // namespace

void note_twin_in_rows(const void* lone, const void* twin) {
    const std::lock_guard lock(twins_in_rows().mutex);
    twins_in_rows().of_function[lone] = twin;
}

const void* twin_in_rows(const void* lone) {
    const std::lock_guard lock(twins_in_rows().mutex);
    return twins_in_rows().of_function[lone];
}

}  // namespace springtide::kernels
