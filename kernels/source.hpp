// The kernel source as C++ sees it: Source<float> and Source<double> hold every shared type and
// kernel. The host takes launch signatures from it; the CPU and CUDA back ends compile it.
#pragma once

#include "kernels/dialect.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct Source {
    using real = Real;
    using tick = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
    using tick_offset = std::make_signed_t<tick>;

    // The build joins these files, in this order, into the OpenCL program.
    // clang-format off
#include "kernels/basics.h"
#include "kernels/scan.h"
#include "kernels/grid.h"
#include "kernels/sieve.h"
#include "kernels/lone_sieve.h"
#include "kernels/sort.h"
#include "kernels/clock.h"
#include "kernels/sink.h"
#include "kernels/integrate.h"
#include "kernels/measure.h"
#include "kernels/sph/types.h"
#ifndef SPRINGTIDE_SIGNATURES_ONLY
#include "kernels/sph/smoothing.h"
#endif
#include "kernels/sph_sample.h"
#include "kernels/sph_sound_speed.h"
#include "kernels/solids.h"
#include "kernels/substeps.h"
#include "kernels/springs.h"
#include "kernels/matrices.h"
#include "kernels/element_laws.h"
#include "kernels/elements.h"
#include "kernels/cell_law.h"
#include "kernels/element_cells.h"
#include "kernels/lattice_cells.h"
#include "kernels/contact_laws.h"
#include "kernels/poses.h"
#include "kernels/tracks.h"
#include "kernels/rigid.h"
#include "kernels/contact_shapes.h"
#include "kernels/contact_search.h"
#include "kernels/contact_features.h"
#include "kernels/contact_meetings.h"
#include "kernels/contact_loads.h"
#include "kernels/contact_touches.h"
#include "kernels/contact_faces.h"
#include "kernels/contact_face_touches.h"
#include "kernels/contact_layers.h"
#include "kernels/contact_face_search.h"
#include "kernels/contact_bodies.h"
#include "kernels/bounces.h"
#include "kernels/boundary.h"
#include "kernels/borrowed_mass.h"
#include "kernels/flows.h"
#include "kernels/histogram.h"
#include "kernels/far_field.h"
#include "kernels/layout.h"
    // clang-format on
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

// Every kernel, for the back ends' tables.
// clang-format off
#define SPRINGTIDE_KERNELS(X) \
    X(sum_chunks) X(scan_chunks) \
    X(list_neighbours) X(mark_near_cells) \
    X(count_cells) X(list_cell_members) X(reorder) X(stash_field) X(place_field) \
    X(aim_clock) X(choose_time_step) \
    X(kick_and_drift) X(finish_kick) X(finish_carry) \
    X(find_front) X(weigh_fluid) X(sum_vectors) \
    X(sph_sample) X(count_compressed) X(keep_pressures) \
    X(settle_totals) X(drift_solids) X(kick_solids) X(weigh_solids) \
    X(choose_substep) X(end_substeps) X(add_fluid_loads) X(average_motions) X(kick_by_change) X(damp_ringing) \
    X(interleave_points) X(gather_springs) X(gather_records) X(scatter_springs) \
    X(fold_partials) X(load_corners) X(gather_corners) X(scatter_elements) \
    X(load_cells) X(scatter_cells) X(watch_lattice_cells) X(push_from_cells) \
    X(place_shapes) X(shortlist_shapes) X(touch_shapes) X(gather_loads) X(pose_faces) X(list_faces) X(touch_bodies) \
    X(sum_bounces) X(fold_bounces) X(damp_bounces) \
    X(follow_tracks) X(add_gravity_gain) X(follow_gravity) \
    X(drift_rigid) X(carry_points) X(sum_wrenches) X(fold_wrenches) X(kick_rigid) X(kick_rigid_by_change) \
    X(pose_tracked_samples) X(pose_body_samples) X(arrange_boundary) X(gather_boundary_loads) \
    X(mark_borrowers) X(sum_burdens) X(accelerate_borrowers) X(hand_over_loads) \
    X(calm_on_beaches) X(let_out) X(slide_inlets) X(let_in) \
    X(scatter_bins) X(gather_bins) \
    SPRINGTIDE_LAYOUT_KERNELS(X)
// clang-format on
