# Merges the launches of many small simulations.
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
add_library(springtide_compute_batch arena.cpp batch.cpp fiber.cpp merger.cpp proxy_device.cpp)
target_link_libraries(springtide_compute_batch PUBLIC springtide_compute PRIVATE Boost::context)
