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
link_libraries(springtide_reader_libraries springtide_vtk_libraries Eigen3::Eigen fmt::fmt JPEG::JPEG
    nlohmann_json::nlohmann_json TBB::tbb tomlplusplus::tomlplusplus ZLIB::ZLIB)
# Unoptimised code builds several times as fast, and the inputs are small.
set(checks -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_compile_options(${checks} -gline-tables-only -D_GLIBCXX_ASSERTIONS -DNDEBUG)
add_link_options(${checks})

function(in_engine list)
    list(TRANSFORM ARGN REPLACE ".+" "${root}/engine/\\0.cpp")
    set(${list} ${ARGN} PARENT_SCOPE)
endfunction()

in_engine(scene_sources
    base/in_parallel base/ranks
    geometry/mesh/facet_tree geometry/mesh/holes geometry/mesh/orientation geometry/mesh/oriented_box
    geometry/mesh/repair geometry/mesh/surface io/mesh/mesh_faces io/mesh/mesh_file io/scene/body_section
    io/scene/flow_sections io/scene/formula_sections io/scene/motion_section io/scene/network_section
    io/scene/machine_sections io/scene/prism_section io/scene/probe_section
    geometry/boundary_sampling geometry/lattice geometry/mesh_region geometry/region geometry/region_cells
    io/scene/render_section io/scene/scene_file io/scene/shape_section io/toml/expression_text
    io/toml/overrides io/toml/toml_document io/toml/toml_section scene/course scene/formula scene/motion
    scene/network_growth
    geometry/mesh/tetrahedra io/tetrahedra/gmsh_file io/tetrahedra/number_reader io/tetrahedra/tetrahedra_file
    io/tetrahedra/vtk_cells io/tetrahedra/vtk_encodings io/tetrahedra/vtk_legacy io/tetrahedra/vtk_xml)
add_library(scenes OBJECT fuzzer.cpp ${scene_sources} ${root}/solvers/formulas/lowering.cpp)
target_precompile_headers(scenes PRIVATE ${root}/engine/io/toml/toml_section.hpp <fmt/ranges.h> <filesystem>)

in_engine(text_sources
    expression/derivative expression/expression expression/functions expression/graph expression/parser
    expression/tokens image/cnn/layers_file image/colour_maps image/pass_definition image/pass_patch
    image/pass_request
    io/csv/csv_file io/csv/csv_layout io/file/file_roles io/graph/edge_list_layout io/graph/graph_edge_list
    io/graph/graph_file io/graph/graph_matrix_market io/image/image_format io/image/image_jpeg
    io/image/image_weights io/mesh/mesh_ply io/mesh/mesh_text io/text/fields io/text/readable io/text/suggest
    io/text/text_file io/toml/toml_text)
add_executable(fuzzer ${text_sources})
target_precompile_headers(fuzzer PRIVATE <algorithm> <fmt/ranges.h> <filesystem> <fstream> <map>)
target_link_libraries(fuzzer scenes)
