# What every part may use: errors, vectors, the limits of the host, loops over its cores, and the ranks of a job.
add_library(springtide_base in_parallel.cpp mpi.cpp ranks.cpp)
target_link_libraries(springtide_base PUBLIC Eigen3::Eigen Threads::Threads PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
target_include_directories(springtide_base PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(springtide_base PUBLIC SPRINGTIDE_VERSION="${PROJECT_VERSION}")
