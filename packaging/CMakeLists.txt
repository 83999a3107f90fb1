# What `cmake --install` puts where, and the .deb of it. docs/install.md lists it.
set(data ${CMAKE_INSTALL_DATADIR})
if(SKBUILD)
    # The prefix is the Python package, and shells look in the environment's own folders.
    set(data ${SKBUILD_DATA_DIR}/share)
endif()
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/springtide)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Springtide)

set_target_properties(springtide PROPERTIES EXPORT_NAME program)
install(TARGETS springtide springtide_library EXPORT SpringtideTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/springtide/ DESTINATION ${headers})
# Runs that someone has left among the scenes stay behind.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenes DESTINATION ${CMAKE_INSTALL_DATADIR}/springtide
    REGEX "\\.(h5|hdf|vtkhdf|checkpoint)$" EXCLUDE)
install(FILES completion/springtide.bash DESTINATION ${data}/bash-completion/completions RENAME springtide)
install(FILES completion/springtide.zsh DESTINATION ${data}/zsh/site-functions RENAME _springtide)
install(FILES completion/springtide.fish DESTINATION ${data}/fish/vendor_completions.d)
if(NOT SKBUILD)
    set(manual ${CMAKE_INSTALL_DATADIR}/doc/springtide)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION ${manual})
    install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${manual})
endif()

include(CMakePackageConfigHelpers)
configure_package_config_file(SpringtideConfig.cmake.in SpringtideConfig.cmake
    INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_DATADIR)
write_basic_package_version_file(SpringtideConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/SpringtideConfig.cmake
    ${CMAKE_CURRENT_BINARY_DIR}/SpringtideConfigVersion.cmake DESTINATION ${package})
install(EXPORT SpringtideTargets NAMESPACE Springtide:: DESTINATION ${package})

if(NOT PROJECT_IS_TOP_LEVEL OR SKBUILD)
    return()
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME springtide)
set(CPACK_PACKAGE_CONTACT "The Springtide project")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Free-surface flow with rigid and soft bodies, cloth and springs: the program,\nits C++ library and example scenes.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# The viewer loads these when a window opens, so no tool can find them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libglfw3, libgl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, opencl-icd, openmpi-bin | mpich")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian_folders.cmake)
include(CPack)
