# Compares the ways of summing forces.
add_library(springtide_studies_ab comparison.cpp degrees.cpp report.cpp size_sweep.cpp study.cpp)
target_link_libraries(springtide_studies_ab PUBLIC springtide_studies_validate PRIVATE springtide_io_chart)
