# The commands that read something and report on it, such as check, compare and ab.
add_library(springtide_commands_reports
    ab.cpp check.cpp compare.cpp devices.cpp export.cpp histogram.cpp info.cpp layout.cpp repair.cpp validate.cpp)
target_link_libraries(springtide_commands_reports
    PUBLIC springtide_commands_common
    PRIVATE springtide_io_csv springtide_model_fluid springtide_studies_compare springtide_studies_graph_layout
        springtide_studies_histogram springtide_studies_validate)
