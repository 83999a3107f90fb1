// The kernel source as C++ sees it: Source<float> and Source<double> hold every shared type and
// kernel. The host takes launch signatures from it; the CPU and CUDA back ends compile it.
#pragma once

#include "kernels/backends/dialect.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct Source {
    using real = Real;
    using fixed_point = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
    using fixed_offset = std::make_signed_t<fixed_point>;

    // The build joins these files, in this order, into the OpenCL program.
    // clang-format off
#include "kernels/core/basics.h"
#include "kernels/core/scan.h"
#include "kernels/core/grid.h"
#include "kernels/neighbours/filter_keys.h"
#include "kernels/neighbours/filtered_walk.h"
#include "kernels/core/sort.h"
#include "kernels/core/clock.h"
#include "kernels/core/sink.h"
#include "kernels/core/integrate.h"
#include "kernels/core/measure.h"
#include "kernels/sph/types.h"
#ifndef SPRINGTIDE_SIGNATURES_ONLY
#include "kernels/sph/smoothing.h"
#endif
#include "kernels/sph/sample.h"
#include "kernels/sph/sound_speed.h"
#include "kernels/sph/regions.h"
#include "kernels/solids/points.h"
#include "kernels/coupling/substeps.h"
#include "kernels/solids/springs.h"
#include "kernels/core/matrices.h"
#include "kernels/solids/element_laws.h"
#include "kernels/solids/elements.h"
#include "kernels/solids/cell_law.h"
#include "kernels/solids/element_cells.h"
#include "kernels/solids/tetrahedra.h"
#include "kernels/solids/lattice_cells.h"
#include "kernels/contact/laws.h"
#include "kernels/rigid/poses.h"
#include "kernels/rigid/tracks.h"
#include "kernels/rigid/rigid.h"
#include "kernels/contact/shapes.h"
#include "kernels/contact/search.h"
#include "kernels/contact/features.h"
#include "kernels/contact/meetings.h"
#include "kernels/contact/loads.h"
#include "kernels/contact/touches.h"
#include "kernels/contact/faces.h"
#include "kernels/contact/face_touches.h"
#include "kernels/contact/layers.h"
#include "kernels/contact/face_search.h"
#include "kernels/contact/bodies.h"
#include "kernels/contact/bounces.h"
#include "kernels/coupling/boundary.h"
#include "kernels/coupling/borrowed_mass.h"
#include "kernels/sph/flows.h"
#include "kernels/sph/outlets.h"
#include "kernels/sph/first_stage.h"
#include "kernels/probes/gauges.h"
#include "kernels/core/histogram.h"
#include "kernels/graph/far_field.h"
#include "kernels/graph/layout.h"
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
    X(sph_sample) X(count_compressed) X(keep_pressures) X(note_fluids) X(mark_mixed_regions) \
    X(settle_totals) X(drift_solids) X(kick_solids) X(weigh_solids) \
    X(choose_substep) X(end_substeps) X(add_fluid_loads) X(average_motions) X(kick_by_change) X(damp_ringing) \
    X(interleave_points) X(gather_springs) X(gather_lattice) X(gather_records) X(scatter_springs) \
    X(fold_partials) X(load_corners) X(gather_corners) X(scatter_elements) \
    X(load_cells) X(scatter_cells) X(watch_lattice_cells) X(push_from_cells) \
    X(place_shapes) X(shortlist_shapes) X(touch_shapes) X(gather_loads) X(collect_loads) X(repost_loads) \
    X(pose_faces) X(list_faces) X(touch_bodies) \
    X(sum_bounces) X(fold_bounces) X(damp_bounces) \
    X(follow_tracks) X(add_gravity_gain) X(follow_gravity) \
    X(drift_rigid) X(carry_points) X(sum_wrenches) X(fold_wrenches) X(kick_rigid) X(kick_rigid_by_change) \
    X(pose_tracked_samples) X(pose_body_samples) X(arrange_boundary) X(gather_boundary_loads) \
    X(mark_borrowers) X(sum_burdens) X(accelerate_borrowers) X(hand_over_loads) \
    X(calm_on_beaches) X(let_out) X(slide_inlets) X(let_in) X(begin_stages) \
    X(empty_buffers) X(fill_buffers) X(hear_sound) X(find_held_pressures) X(hold_pressures) X(lead_buffers) X(unshift_buffers) \
    SPRINGTIDE_TETRAHEDRON_KERNELS(X) \
    X(sum_loads) X(sum_in_box) X(sum_body_motion) X(measure_tension) X(find_vorticity) \
    X(scatter_bins) X(gather_bins) \
    SPRINGTIDE_LAYOUT_KERNELS(X)
// clang-format on
