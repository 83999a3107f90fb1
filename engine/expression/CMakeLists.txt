# The language of expressions.
add_library(springtide_expression derivative.cpp expression.cpp functions.cpp graph.cpp parser.cpp tokens.cpp)
target_link_libraries(springtide_expression PRIVATE springtide_base fmt::fmt)
