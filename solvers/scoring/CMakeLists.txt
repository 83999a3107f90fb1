target_sources(springtide_solvers PRIVATE
    catalogue.cpp channels.cpp measurements.cpp plot.cpp profile.cpp report.cpp score.cpp)
