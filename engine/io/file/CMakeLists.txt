# Checked access to files, the guard on outputs, and parity.
find_library(ISAL_LIBRARY isal REQUIRED)
find_path(ISAL_HEADERS isa-l/erasure_code.h REQUIRED)
add_library(springtide_io_file file_roles.cpp parity.cpp plain_file.cpp)
target_link_libraries(springtide_io_file PRIVATE springtide_base ${ISAL_LIBRARY} ZLIB::ZLIB fmt::fmt)
target_include_directories(springtide_io_file SYSTEM PRIVATE ${ISAL_HEADERS})
