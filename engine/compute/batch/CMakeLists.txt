find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
add_library(springtide_batch batch.cpp commons.cpp fiber.cpp merger.cpp proxy_device.cpp)
target_link_libraries(springtide_batch PUBLIC springtide_compute Threads::Threads PRIVATE Boost::context)
