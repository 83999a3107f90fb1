# Scores a run against measurements, and plots the two.
add_library(springtide_studies_compare channels.cpp measurements.cpp plot.cpp profile.cpp score.cpp)
target_link_libraries(springtide_studies_compare
    PUBLIC springtide_io_run springtide_io_text
    PRIVATE springtide_io_chart springtide_io_csv)
