add_subdirectory(${PROJECT_SOURCE_DIR}/kernels/metres metres)

# The program links this, and so stays one file.
add_library(springtide_api
    device.cpp image.cpp record.cpp run.cpp scene.cpp simulation.cpp state.cpp state_edit.cpp
    turn.cpp value.cpp views.cpp)
target_link_libraries(springtide_api PUBLIC springtide_pictures PRIVATE springtide_metres_kernels)
target_compile_definitions(springtide_api PRIVATE SPRINGTIDE_WITH_CUDA=$<BOOL:${with_cuda}>)
if(with_cuda)
    target_link_libraries(springtide_api PRIVATE CUDA::cudart_static)
endif()
# None of it is in a step, and this compiles much sooner.
target_compile_options(springtide_api PRIVATE $<$<CONFIG:Release>:-O1>)

# Other programs link this.
add_library(springtide_library SHARED $<TARGET_OBJECTS:springtide_api>)
add_library(Springtide::springtide ALIAS springtide_library)
target_link_libraries(springtide_library PRIVATE springtide_api)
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
