# The force terms of contact.
add_library(springtide_solvers_contact body_contact.cpp shape_contact.cpp)
target_link_libraries(springtide_solvers_contact
    PUBLIC springtide_model_contact springtide_model_solids springtide_solvers_motion springtide_solvers_rigid)
