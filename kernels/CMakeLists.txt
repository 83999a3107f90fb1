# Each of these folders builds a program of kernels. The physics includes core/, solids/, contact/,
# rigid/, coupling/ and graph/, and both it and sph/ include neighbours/.
add_subdirectory(backends)
add_subdirectory(expressions)
add_subdirectory(halo)
add_subdirectory(image/cnn)
add_subdirectory(image/passes)
add_subdirectory(image/render)
add_subdirectory(machines)
add_subdirectory(meshing)
add_subdirectory(physics)
add_subdirectory(si_export)
add_subdirectory(sorting)
add_subdirectory(sph)
# Only the viewer needs it.
add_subdirectory(mouse_spring EXCLUDE_FROM_ALL)
