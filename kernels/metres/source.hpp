// The kernels behind the API's views of a state. OpenCL's memory cannot be lent, so it never builds
// them.
#pragma once

#include "kernels/source.hpp"

namespace springtide::kernels {

struct Metres;

inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct MetresSource;

template <>
struct MetresSource<float> : Source<float> {
#include "kernels/metres/metres.h"
};

template <>
struct MetresSource<double> : Source<double> {
// NOLINTNEXTLINE(readability-duplicate-include): once for each precision.
#include "kernels/metres/metres.h"
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

#define SPRINGTIDE_METRES_KERNELS(X) X(fluid_in_metres) X(solids_in_metres)
