add_executable(springtide
    main.cpp commands.cpp options.cpp progress.cpp
    ab.cpp check.cpp compare.cpp devices.cpp export.cpp fit.cpp fit_report.cpp histogram.cpp info.cpp
    layout.cpp recording.cpp repair.cpp resume.cpp run.cpp run_pictures.cpp sweep.cpp sweep_table.cpp validate.cpp view.cpp
    bench/batch.cpp bench/bench.cpp bench/fluid_steps.cpp bench/parts.cpp bench/runs.cpp bench/scaling.cpp bench/solids.cpp
    bench/targets.cpp
    pictures/bench_network.cpp pictures/bench_passes.cpp pictures/bench_render.cpp
    pictures/post.cpp pictures/render.cpp pictures/render_options.cpp)
target_link_libraries(springtide PRIVATE
    springtide_api springtide_benchmarks springtide_fit springtide_layout springtide_pictures
    CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(springtide PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# None of it is in an inner loop, and this compiles much sooner.
target_compile_options(springtide PRIVATE $<$<CONFIG:Release>:${light_optimisation}>)

# Without the viewer, `view` says that it was left out.
if(TARGET springtide_viewer)
    target_link_libraries(springtide PRIVATE springtide_viewer)
    set_source_files_properties(view.cpp PROPERTIES COMPILE_DEFINITIONS SPRINGTIDE_WITH_VIEWER)
endif()
