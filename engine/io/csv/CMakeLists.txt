# Reads columns of numbers from CSV files.
add_library(springtide_io_csv csv_file.cpp csv_layout.cpp)
target_link_libraries(springtide_io_csv PUBLIC springtide_io_text PRIVATE springtide_base fmt::fmt)
