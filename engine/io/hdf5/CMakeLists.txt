# HDF5 files, through the library and through a writer that is safe against a kill.
add_library(springtide_io_hdf5
    chunk_filter.cpp growing_file.cpp growing_series.cpp hdf5.cpp hdf5_encoding.cpp hdf5_series.cpp
    shared_series.cpp)
target_link_libraries(springtide_io_hdf5 PUBLIC springtide_io_file springtide_model HDF5::HDF5 PRIVATE ZLIB::ZLIB)
