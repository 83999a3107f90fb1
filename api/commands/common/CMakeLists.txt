# What all commands share: their options, their reports and their messages.
add_library(springtide_commands_common command.cpp progress.cpp sharing.cpp)
target_link_libraries(springtide_commands_common
    PUBLIC springtide_api_objects springtide_io_run springtide_studies_ab nlohmann_json::nlohmann_json
    PRIVATE springtide_model_setup)
