add_subdirectory(network)
add_subdirectory(render)
