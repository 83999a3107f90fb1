# Text that people write and read.
add_library(springtide_io_text fields.cpp markup.cpp readable.cpp suggest.cpp text_file.cpp)
target_link_libraries(springtide_io_text
    PRIVATE springtide_base springtide_io_file springtide_reader_libraries fmt::fmt)
