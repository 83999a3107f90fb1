target_sources(springtide_model PRIVATE
    course.cpp drive.cpp formula.cpp formula_numerics.cpp pace.cpp samples.cpp spring_laws.cpp)
