target_sources(springtide_model PRIVATE
    derivative.cpp expression.cpp functions.cpp graph.cpp parser.cpp tokens.cpp)
