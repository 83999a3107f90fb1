#include "studies/ab/kernel_words.hpp"

#include <algorithm>

namespace springtide {
namespace {

struct KernelWords {
    std::string_view name;
    std::string_view words;
};

constexpr KernelWords kernels_in_words[] = {
    {"clear", "Sets a buffer to zero."},
    {"scan", "Turns the cells' counts into their starts, by a prefix sum."},
    {"sum_chunks", "Sums chunks of the cells' counts, for a prefix sum."},
    {"scan_chunks", "Turns the cells' counts into their starts, chunk by chunk."},
    {"count_cells", "Counts the particles in each cell of the grid."},
    {"list_cell_members", "Lists the particles of each cell."},
    {"reorder", "Moves the particles into the order of their cells."},
    {"sort_few", "Sorts a small layer of particles into the order of their cells, in one launch."},
    {"stash_field", "Copies an extra field aside before the sort."},
    {"place_field", "Puts an extra field into the sorted order."},
    {"mark_near_cells", "Flags the cells that are within reach of a wall."},
    {"aim_clock", "Tells the device's clock which time to step to."},
    {"choose_time_step", "Chooses the time step from the greatest speed and acceleration."},
    {"kick_and_drift", "Gives the fluid the first half of its change in velocity, and moves it."},
    {"finish_kick", "Gives the fluid the second half of its change in velocity."},
    {"finish_carry", "Adds the change in velocity that particle shifting causes."},
    {"count_compressed", "Counts compressed particles, to see whether the sound speed must rise."},
    {"keep_pressures", "Adjusts the densities so that a new sound speed keeps the pressures."},
    {"settle_totals", "Converts the fixed-point sums into forces."},
    {"drift_solids",
     "Gives solid points the first half of their change in velocity, and moves them."},
    {"kick_solids", "Gives solid points the second half of their change in velocity."},
    {"choose_substep", "Chooses the length of the solids' substep."},
    {"end_substeps", "Makes the fluid's step as long as the solids' substeps were together."},
    {"add_fluid_loads", "Adds the fluid's forces to the solids' points."},
    {"average_motions", "Averages the solids' velocities over their substeps, for the fluid."},
    {"kick_by_change", "Corrects the solids' velocities for the change in the fluid's forces."},
    {"damp_ringing", "Damps vibrations of solids that are too quick for the fluid's step."},
    {"coast", "Takes many whole steps of bodies that touch nothing, in one launch."},
    {"interleave_points", "Packs each point's position and velocity into one record."},
    {"gather_springs", "Sums the forces of each point's own springs."},
    {"gather_lattice", "Sums the forces of each point's own springs, in a large lattice."},
    {"gather_records", "Sums the forces of each point's own springs, from packed records."},
    {"scatter_springs", "Finds each spring's force once, and adds it to both ends."},
    {"fold_partials", "Adds up the partial sums of points that have many springs or elements."},
    {"pull_links", "Finds the forces of springs whose law is a formula."},
    {"push_points", "Applies the scene's force formulas to the particles."},
    {"load_corners", "Finds the forces of cloth elements on their corners."},
    {"load_cells", "Finds the forces of elastic cells on their corners."},
    {"gather_corners", "Sums the elements' forces on each point."},
    {"scatter_elements", "Finds the forces of cloth elements, and adds them to their corners."},
    {"scatter_cells", "Finds the forces of elastic cells, and adds them to their corners."},
    {"measure_tetrahedra", "Finds how the volume of each tetrahedron has changed."},
    {"press_points", "Finds each point's pressure from the tetrahedra around it."},
    {"load_tetrahedra", "Finds the forces of tetrahedra on their corners."},
    {"scatter_tetrahedra", "Finds the forces of tetrahedra, and adds them to their corners."},
    {"watch_lattice_cells", "Finds the cells of a spring lattice that are being crushed."},
    {"push_from_cells", "Pushes the corners of crushed lattice cells apart."},
    {"place_shapes", "Places walls and rigid bodies in the table that contact searches."},
    {"shortlist_shapes", "Lists the shapes near each rigid body."},
    {"touch_shapes", "Finds the forces of contact with walls and rigid bodies."},
    {"pose_faces", "Places the faces of soft bodies, and counts those in each cell."},
    {"list_faces", "Lists the faces in each cell of the grid."},
    {"touch_bodies", "Finds the forces of contact between soft bodies."},
    {"gather_loads", "Sums the forces of contact on each point."},
    {"sum_bounces", "Sums the motion and the contact forces of each part of a body."},
    {"fold_bounces", "Adds those sums up for each whole body."},
    {"damp_bounces", "Damps each body's bounce, to give it its restitution."},
    {"follow_tracks", "Moves walls along their prescribed motions."},
    {"add_gravity_gain", "Adds the change in gravity since the start."},
    {"follow_gravity", "Updates the hydrostatic gradient when gravity changes."},
    {"drift_rigid",
     "Gives rigid bodies the first half of their change in velocity, and moves them."},
    {"carry_points", "Moves the points that rigid bodies carry."},
    {"sum_wrenches", "Sums the forces and torques on each part of a rigid body."},
    {"fold_wrenches", "Adds up the forces and torques on each whole rigid body."},
    {"kick_rigid", "Gives rigid bodies the second half of their change in velocity."},
    {"kick_rigid_by_change",
     "Corrects rigid bodies' velocities for the change in the fluid's forces."},
    {"close_joints", "Corrects the places of jointed bodies, so that their joints stay closed."},
    {"kick_joints", "Solves for the forces in joints, and corrects the bodies' velocities."},
    {"load_joints", "Finds the forces in joints at the start."},
    {"sample_line_flows", "Reads the fluid at the points of networks that have a diameter."},
    {"add_line_loads", "Adds buoyancy, drag and added mass to networks that have a diameter."},
    {"pose_tracked_samples", "Places the samples through which the fluid feels moving walls."},
    {"pose_body_samples", "Places the samples through which the fluid feels bodies."},
    {"arrange_boundary", "Sorts the samples of moving walls and bodies into their cells."},
    {"gather_boundary_loads", "Hands the fluid's forces on a body's samples to its points."},
    {"mark_borrowers", "Marks the samples of light bodies, which borrow mass from the fluid."},
    {"sum_burdens", "Sums the fluid's load and the borrowed mass on each light body."},
    {"accelerate_borrowers", "Finds how light bodies accelerate with the mass that they borrow."},
    {"hand_over_loads",
     "Shares the forces between light bodies and the fluid that lends them mass."},
    {"calm_on_beaches", "Damps the fluid's motion on absorbing beaches."},
    {"let_out", "Removes the fluid that has entered an outlet."},
    {"slide_inlets", "Moves the fluid of the inlets forward."},
    {"let_in", "Adds a new layer of fluid at the inlets."},
    {"empty_buffers", "Removes the fluid that has passed through an outlet's buffer."},
    {"fill_buffers", "Measures the flow at held outlets, and lets fluid back in."},
    {"hear_sound", "Finds the part of the outlets' flow that is sound."},
    {"find_held_pressures", "Finds the pressure in the outlets' buffers."},
    {"hold_pressures", "Gives the outlets' buffers their pressure and density."},
    {"lead_buffers", "Moves the outlets' buffers with the fluid before them."},
    {"unshift_buffers", "Keeps shifting out of the outlets' buffers."},
    {"note_fluids", "Notes which fluids are in each region of the grid."},
    {"mark_mixed_regions", "Flags the regions in which unlike fluids may meet."},
    {"begin_stages", "Takes the first stage of a thick fluid's viscosity."},
    {"sph_stage", "Takes one more stage of a thick fluid's viscosity."},
    {"sph_grip", "Finds the particles that walls grip too hard for those stages."},
    {"sph_solid_stage", "Adds the walls' part of that stage."},
    {"sph_shear", "Measures each particle's rate of shear, and finds its viscosity and stress."},
    {"sph_solid_shear", "Adds the part of the shear that walls and bodies cause."},
    {"sph_stress", "Sums the force of the fluid's elastic stress over each particle's neighbours."},
    {"sph_solid_stress", "Adds the force of that stress at walls and bodies."},
    {"sph_stress_reaction", "Sums the force of that stress on moving walls and bodies."},
    {"sph_moments",
     "Measures how each particle's neighbours lie, to correct the kernel's gradient."},
    {"sph_corrected_pressure",
     "Sums the pressure force, and gives back what artificial viscosity takes from a smooth flow."},
    {"sph_list_near", "Lists the fluid that is near a wall or a body."},
    {"sph_list_wet", "Lists the samples of walls and bodies that are near fluid."},
    {"sph_density",
     "Sums the rate of compression and the viscous force over each particle's neighbours."},
    {"sph_mixture_density",
     "Sums the rate of compression and the viscous force, for several fluids."},
    {"sph_wall_density", "Adds the still walls' part of the compression and the viscous force."},
    {"sph_boundary_density",
     "Adds the part of the compression that moving walls and bodies cause."},
    {"sph_wall_extrapolation", "Extrapolates the fluid's pressure to the still walls."},
    {"sph_boundary_extrapolation", "Extrapolates the fluid's pressure to moving walls and bodies."},
    {"sph_pressure", "Sums the pressure force over each particle's neighbours."},
    {"sph_mixture_pressure", "Sums the pressure force, for several fluids."},
    {"sph_wall_pressure", "Adds the still walls' pressure force on the fluid."},
    {"sph_boundary_pressure", "Adds the force of moving walls and bodies on the fluid."},
    {"sph_boundary_load", "Sums the fluid's force on moving walls and bodies."},
    {"sph_lending", "Finds how the fluid is pushed by the light bodies that it lends mass to."},
    {"sph_gap", "Measures the narrow gaps between a body and other solids."},
    {"sph_film", "Spreads the fluid's pressure into gaps that are too narrow for particles."},
    {"sph_concentration_gradient", "Finds where particles are bunched, for particle shifting."},
    {"sph_shift", "Finds how to shift particles so that they stay evenly spaced."},
    {"sph_colour", "Finds the interfaces between fluids, for surface tension."},
    {"sph_normals", "Smooths the normals of the fluid's surface."},
    {"sph_turning", "Finds the curvature of the fluid's surface."},
    {"sph_tension", "Finds the force of surface tension."},
};

// A pass of SPH has a kernel for each traversal, which is named by a suffix.
constexpr KernelWords traversals_in_words[] = {
    {"_tiled", " It works through tiles in shared memory."},
    {"_scatter_few", " It visits each pair once, with several threads to a particle."},
    {"_few", " Several threads share each particle, and any still walls' part is included."},
    {"_scatter", " It visits each pair once, and adds to both sides."},
    {"_join", " This last part adds up the partial sums."}};

}  // namespace

std::string kernel_in_words(std::string_view name) {
    // On CUDA, each formula's kernel has a number after its name.
    name = name.substr(0, name.find_last_not_of("0123456789_") + 1);
    std::string_view traversal;
    for (const auto& [suffix, words] : traversals_in_words) {
        if (!name.starts_with("sph_") || !name.ends_with(suffix)) continue;
        name.remove_suffix(suffix.size());
        traversal = words;
    }
    const auto* const found = std::ranges::find(kernels_in_words, name, &KernelWords::name);
    return found == std::end(kernels_in_words) ? "" : std::string(found->words).append(traversal);
}

}  // namespace springtide
