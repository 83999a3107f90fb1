// The kernels behind the API's views of a state. OpenCL's memory cannot be lent, so it never builds
// them.
#pragma once

#include "kernels/physics/source.hpp"

namespace springtide::kernels {

struct SiExport;

inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct SiExportSource;

template <>
struct SiExportSource<float> : Source<float> {
#include "kernels/si_export/si_export.h"
};

template <>
struct SiExportSource<double> : Source<double> {
// NOLINTNEXTLINE(readability-duplicate-include): once for each precision.
#include "kernels/si_export/si_export.h"
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

#define SPRINGTIDE_SI_EXPORT_KERNELS(X) X(fluid_in_metres) X(solids_in_metres)
