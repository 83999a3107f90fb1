# springtide fit.
add_library(springtide_commands_fit fit.cpp fit_report.cpp)
target_link_libraries(springtide_commands_fit
    PUBLIC springtide_commands_common
    PRIVATE springtide_studies_fit)
