# Reads checked values from TOML files.
add_library(springtide_io_toml
    expression_text.cpp overrides.cpp toml_document.cpp toml_section.cpp toml_text.cpp)
target_link_libraries(springtide_io_toml
    PUBLIC springtide_io_text springtide_scene tomlplusplus::tomlplusplus
    PRIVATE fmt::fmt)
