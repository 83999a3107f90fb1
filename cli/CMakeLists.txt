add_executable(springtide
    main.cpp commands.cpp options.cpp progress.cpp
    ab.cpp bench.cpp check.cpp compare.cpp devices.cpp export.cpp histogram.cpp info.cpp
    layout.cpp resume.cpp run.cpp run_pictures.cpp validate.cpp)
target_link_libraries(springtide PRIVATE
    springtide_benchmarks springtide_layout CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(springtide PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

foreach(part passes network render)
    include(pictures/${part}.cmake)
endforeach()
