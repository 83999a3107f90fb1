// The files of the program of SPH, in order. The build joins them into the OpenCL program, and
// source.hpp includes this list in one class for each precision.
// clang-format off

// C++ inherits these.
#ifdef __OPENCL_VERSION__
#include "kernels/core/basics.h"
#include "kernels/core/grid.h"
#include "kernels/neighbours/filter_keys.h"
#include "kernels/neighbours/filtered_walk.h"
#include "kernels/core/clock.h"
#include "kernels/core/sink.h"
#include "kernels/core/integrate.h"
#include "kernels/sph/types.h"
#include "kernels/sph/smoothing.h"
#include "kernels/sph/arguments.h"
#include "kernels/sph/pass_list.h"
#endif

#include "kernels/neighbours/pass.h"
#include "kernels/neighbours/sums.h"

// The descriptions. lane_laws.hpp includes these once more.
#include "kernels/sph/symmetric.h"
#include "kernels/sph/compression.h"
#include "kernels/sph/density.h"
#include "kernels/sph/pressure.h"
#include "kernels/sph/correction.h"
#include "kernels/sph/walls.h"
#include "kernels/sph/coupling.h"
#include "kernels/sph/extrapolation.h"
#include "kernels/sph/film.h"
#include "kernels/sph/shifting.h"
#include "kernels/sph/tension.h"
#include "kernels/sph/shear.h"
#include "kernels/sph/stress.h"
#include "kernels/sph/stages.h"

#include "kernels/neighbours/portable.h"

// These are for GPUs. Each is empty unless WITH_TILES is defined.
#include "kernels/neighbours/work_group.h"
#include "kernels/neighbours/queues.h"
#include "kernels/neighbours/row_walk.h"
#include "kernels/neighbours/tile.h"
#include "kernels/neighbours/two_lanes.h"
#include "kernels/neighbours/tiled.h"

#ifdef __OPENCL_VERSION__
#include "kernels/neighbours/opencl.h"
#endif
// clang-format on
