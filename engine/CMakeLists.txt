add_library(springtide_model
    model/bodies.cpp model/borrowing.cpp model/bouncers.cpp model/bounds_tree.cpp model/body_samples.cpp model/flows.cpp model/motion.cpp model/rigid_bodies.cpp
    model/cell_mesh.cpp model/cloth.cpp model/contact_geometry.cpp model/contact_shapes.cpp model/crossings.cpp
    model/diagnostics.cpp model/domain.cpp model/elastic_cells.cpp model/elements.cpp model/fault.cpp
    model/hydrostatics.cpp model/limits.cpp model/model.cpp model/network_growth.cpp model/numerics.cpp
    model/region.cpp model/region_cells.cpp model/sampling.cpp model/soft_surfaces.cpp model/solid_numerics.cpp model/stir.cpp
    model/in_parallel.cpp
    model/packing.cpp model/rigid_fit.cpp model/saved_state.cpp model/sound_speed.cpp model/sound_speed_control.cpp
    model/substeps.cpp model/volume_bodies.cpp model/wall_sampling.cpp model/wall_solid.cpp model/warnings.cpp)
target_include_directories(springtide_model PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(springtide_model PUBLIC Eigen3::Eigen fmt::fmt)

add_library(springtide_compute
    compute/backends.cpp compute/device.cpp compute/timing.cpp compute/cpu/cpu_device.cpp
    compute/cpu/crew.cpp)
target_link_libraries(springtide_compute PUBLIC springtide_kernels PRIVATE fmt::fmt TBB::tbb)
target_compile_definitions(springtide_compute PRIVATE
    SPRINGTIDE_WITH_CUDA=$<BOOL:${with_cuda}> SPRINGTIDE_WITH_OPENCL=$<BOOL:${with_opencl}>)
if(with_cuda)
    target_sources(springtide_compute PRIVATE compute/cuda/cuda_device.cpp compute/cuda/cub_scan.cu
        compute/cuda/chores.cu)
    target_link_libraries(springtide_compute PRIVATE CUDA::cudart_static)
endif()
if(with_opencl)
    target_sources(springtide_compute PRIVATE compute/opencl/opencl_device.cpp compute/opencl/row_source.cpp)
    target_compile_definitions(springtide_compute PRIVATE CL_TARGET_OPENCL_VERSION=120)
    target_link_libraries(springtide_compute PRIVATE OpenCL::OpenCL)
endif()

add_library(springtide_step
    step/accumulate.cpp step/accumulator.cpp step/contact_constants.cpp step/grid_layout.cpp step/link_rows.cpp
    step/particle_store.cpp step/probes.cpp step/readout.cpp step/stages.cpp step/stepper.cpp
    step/saved_store.cpp step/probe_scenery.cpp step/wall_junctions.cpp step/wetness.cpp)
target_link_libraries(springtide_step PUBLIC springtide_compute springtide_physics_kernels springtide_model)

include(${PROJECT_SOURCE_DIR}/cmake/Readers.cmake)
find_package(ZLIB REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_path(ISAL_HEADERS isa-l/erasure_code.h REQUIRED)

# The readers and writers of images are built in image/, whose library needs them.
add_library(springtide_io
    io/body_table.cpp io/charts.cpp io/checkpoint.cpp io/drawing_file.cpp io/drawing_svg.cpp
    io/expression_text.cpp io/fields.cpp io/file_roles.cpp io/flow_tables.cpp io/formula_tables.cpp io/graph_edge_list.cpp
    io/graph_file.cpp io/graph_matrix_market.cpp io/graph_table.cpp io/growing_file.cpp io/growing_series.cpp
    io/hdf5.cpp io/hdf5_encoding.cpp io/hdf5_series.cpp io/markup.cpp io/mesh_faces.cpp io/mesh_file.cpp io/mesh_ply.cpp
    io/mesh_text.cpp io/motion_table.cpp io/network_table.cpp io/overrides.cpp io/parity.cpp io/plain_file.cpp io/readable.cpp
    io/recorder.cpp io/render_table.cpp io/run_claim.cpp io/run_columns.cpp io/run_file.cpp io/run_objects.cpp
    io/run_repair.cpp io/run_series.cpp io/run_summary.cpp io/scene_changes.cpp io/scene_file.cpp io/shape_table.cpp
    io/suggest.cpp io/table_file.cpp io/table_survey.cpp io/text_file.cpp io/toml_document.cpp io/toml_table.cpp
    io/toml_text.cpp io/vtk_frames.cpp)
target_include_directories(springtide_io SYSTEM PRIVATE ${ISAL_HEADERS})
target_compile_definitions(springtide_io PUBLIC SPRINGTIDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(springtide_io
    PUBLIC springtide_step HDF5::HDF5 Threads::Threads
    PRIVATE springtide_reader_libraries ${ISAL_LIBRARY} tomlplusplus::tomlplusplus ZLIB::ZLIB)

add_subdirectory(compute/run_time)
add_subdirectory(model/formulas)
add_subdirectory(compute/batch)
add_subdirectory(model/expression)
add_subdirectory(model/mesh)
add_subdirectory(image)
