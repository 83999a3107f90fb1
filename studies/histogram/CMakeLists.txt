# Weighted histograms on a device.
add_library(springtide_studies_histogram histogram.cpp)
target_link_libraries(springtide_studies_histogram PUBLIC springtide_solvers)
