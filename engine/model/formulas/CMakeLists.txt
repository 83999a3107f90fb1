# What a scene's expressions mean for its time step and its limits.
add_library(springtide_model_formulas drive.cpp formula_numerics.cpp pace.cpp samples.cpp spring_laws.cpp)
target_link_libraries(springtide_model_formulas PUBLIC springtide_model PRIVATE fmt::fmt)
