# None of it is in a step, and this compiles much sooner.
add_compile_options($<$<CONFIG:Release>:${light_optimisation}>)

add_precompiled_header(springtide_light_header nlohmann_json::nlohmann_json)
target_precompile_headers(springtide_light_header PRIVATE <nlohmann/json.hpp>)

add_subdirectory(commands)
add_subdirectory(objects)
add_subdirectory(player ${on_demand})

# Other programs link this. Our own links the parts, and so stays one file.
add_library(springtide_library SHARED $<TARGET_OBJECTS:springtide_api_objects> $<TARGET_OBJECTS:springtide_commands>)
add_library(Springtide::springtide ALIAS springtide_library)
target_link_libraries(springtide_library PRIVATE springtide_api_objects springtide_commands)
target_include_directories(springtide_library INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(springtide_library INTERFACE cxx_std_17)
target_link_options(springtide_library PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)
set_target_properties(springtide_library PROPERTIES
    OUTPUT_NAME springtide EXPORT_NAME springtide LINKER_LANGUAGE CXX
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# A wheel cannot hold links, and would hold three copies.
if(NOT SKBUILD)
    set_target_properties(springtide_library PROPERTIES
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()
