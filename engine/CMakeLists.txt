find_package(ZLIB REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/Readers.cmake)

add_precompiled_header(springtide_header)

add_subdirectory(base)
add_subdirectory(compute)
add_subdirectory(expression)
add_subdirectory(geometry)
add_subdirectory(image)
add_subdirectory(io)
add_subdirectory(model)
add_subdirectory(scene)
add_subdirectory(step)
