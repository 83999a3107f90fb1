# Draws charts as SVG.
add_library(springtide_io_chart charts.cpp)
target_link_libraries(springtide_io_chart PRIVATE springtide_base springtide_io_text fmt::fmt)
