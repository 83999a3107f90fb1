# The fuzzer is a project of its own, as it needs Clang and nothing but the readers. See scripts/fuzz.
cmake_minimum_required(VERSION 3.22)
project(SpringtideFuzzer LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
foreach(package Eigen3 fmt JPEG nlohmann_json TBB tomlplusplus ZLIB)
    find_package(${package} REQUIRED)
endforeach()

get_filename_component(root ../.. ABSOLUTE)
include_directories(${root})
include(${root}/cmake/Readers.cmake)
link_libraries(springtide_reader_libraries Eigen3::Eigen fmt::fmt JPEG::JPEG nlohmann_json::nlohmann_json
    TBB::tbb tomlplusplus::tomlplusplus ZLIB::ZLIB)
# Unoptimised code builds several times as fast, and the inputs are small.
set(checks -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_compile_options(${checks} -gline-tables-only -D_GLIBCXX_ASSERTIONS -DNDEBUG)
add_link_options(${checks})

function(in_engine list)
    list(TRANSFORM ARGN REPLACE ".+" "${root}/engine/\\0.cpp")
    set(${list} ${ARGN} PARENT_SCOPE)
endfunction()

in_engine(scene_sources
    io/expression_text io/formula_tables model/formulas/course model/formulas/formula
    io/body_table io/flow_tables io/mesh_faces io/mesh_file io/motion_table io/network_table io/overrides
    io/render_table io/scene_file io/shape_table io/toml_document io/toml_table
    model/motion model/network_growth
    model/mesh/facet_tree model/mesh/holes model/mesh/orientation model/mesh/oriented_box
    model/mesh/repair model/mesh/surface)
add_library(scenes OBJECT fuzzer.cpp ${scene_sources} ${root}/solvers/formulas/lowering.cpp)
target_precompile_headers(scenes PRIVATE ${root}/engine/io/toml_table.hpp <fmt/ranges.h> <filesystem>)

in_engine(text_sources
    io/fields io/file_roles io/graph_edge_list io/graph_file io/graph_matrix_market io/graph_table io/image_jpeg
    io/image_weights io/mesh_ply io/mesh_text io/readable io/suggest io/table_file io/table_survey
    io/text_file io/toml_text io/image_format image/colour_maps image/network/layers_file
    image/pass_definition image/pass_request
    model/expression/derivative model/expression/expression model/expression/functions
    model/expression/graph model/expression/parser model/expression/tokens)
add_executable(fuzzer ${text_sources})
target_precompile_headers(fuzzer PRIVATE <algorithm> <fmt/ranges.h> <filesystem> <fstream> <map>)
target_link_libraries(fuzzer scenes)
