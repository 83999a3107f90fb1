# Precompiles the headers that nearly every file of host code includes: Eigen, fmt and the standard library.
# A compiler takes a precompiled header only with the flags that made it, so there is one for each level of
# optimisation.

# Makes a target that holds the header, compiled with the current folder's options.
function(add_precompiled_header target)
    file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
    add_library(${target} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
    set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
    target_link_libraries(${target} PRIVATE Eigen3::Eigen fmt::fmt ${ARGN})
    target_precompile_headers(${target} PRIVATE
        <Eigen/Geometry> <fmt/format.h> <fmt/ranges.h> <algorithm> <filesystem> <functional> <future> <map>
        <memory> <numeric> <optional> <span> <variant>)
endfunction()

# Gives it to the C++ files of every library in a folder and below, but for those that have one already.
function(use_precompiled_header header folder)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        get_target_property(type ${target} TYPE)
        get_target_property(sources ${target} SOURCES)
        get_target_property(other ${target} PRECOMPILE_HEADERS_REUSE_FROM)
        if(type STREQUAL "STATIC_LIBRARY" AND NOT other AND NOT sources MATCHES "\\.cu(;|$)")
            get_target_property(libraries ${header} LINK_LIBRARIES)
            target_link_libraries(${target} PRIVATE ${libraries})
            target_precompile_headers(${target} REUSE_FROM ${header})
        endif()
    endforeach()
    get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
    foreach(below IN LISTS folders)
        use_precompiled_header(${header} ${below})
    endforeach()
endfunction()
