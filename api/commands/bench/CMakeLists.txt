# springtide bench.
add_library(springtide_commands_bench
    batch.cpp bench.cpp bench_network.cpp bench_passes.cpp bench_render.cpp bench_surface.cpp features.cpp
    fluid_steps.cpp parts.cpp ranks.cpp runs.cpp scaling.cpp solids.cpp sort.cpp summary.cpp)
target_link_libraries(springtide_commands_bench
    PUBLIC springtide_commands_common springtide_benchmarks
    PRIVATE springtide_commands_reports)
set_target_properties(springtide_commands_bench PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
