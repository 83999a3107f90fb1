add_executable(springtide_tests
    api/commands_test.cpp api/player_test.cpp api/scene_test.cpp api/simulation_test.cpp api/state_test.cpp
    engine/compute/compute_test.cpp engine/compute/thread_pool_test.cpp
    engine/expression/language_test.cpp
    engine/geometry/mesh_test.cpp
    engine/image/light_test.cpp engine/image/passes_test.cpp engine/image/render_test.cpp
    engine/image/upscaling_test.cpp
    engine/io/growing_file_test.cpp engine/io/scene_test.cpp
    engine/meshing/meshing_test.cpp
    engine/model/crossings_test.cpp engine/model/model_test.cpp engine/model/solid_model_test.cpp
    engine/step/extremes_test.cpp engine/step/grid_test.cpp engine/step/id_test.cpp engine/step/probe_solids_test.cpp
    engine/step/probe_test.cpp engine/step/stepping_test.cpp
    solvers/reference_test.cpp
    solvers/contact/contact_test.cpp solvers/contact/shape_contact_test.cpp
    solvers/contact/soft_contact_test.cpp solvers/contact/thin_body_test.cpp
    solvers/elements/body_test.cpp solvers/elements/coasting_test.cpp
    solvers/formulas/forces_test.cpp solvers/formulas/laws_test.cpp
    solvers/motion/motion_test.cpp
    solvers/rigid/rigid_test.cpp
    solvers/sph/coupling_test.cpp solvers/sph/flow_test.cpp solvers/sph/fluid_cases_test.cpp
    solvers/sph/fluid_properties_test.cpp solvers/sph/mesh_wall_test.cpp solvers/sph/sound_speed_test.cpp
    solvers/sph/sph_pass_test.cpp solvers/sph/substeps_test.cpp
    solvers/springs/network_test.cpp
    studies/ensemble_test.cpp studies/histogram_test.cpp studies/layout_test.cpp studies/search_test.cpp
    support/main.cpp support/support.cpp)
target_link_libraries(springtide_tests
    PRIVATE springtide_api_objects springtide_api_player springtide_commands
        springtide_compute_batch springtide_image_cnn springtide_io_csv springtide_meshing
        springtide_model_contact springtide_solvers_elements springtide_solvers_formulas
        springtide_solvers_reference springtide_solvers_sph springtide_studies_fit
        springtide_studies_graph_layout springtide_studies_histogram springtide_studies_pictures
        springtide_studies_validate GTest::gmock)
# The work is done in the libraries, and the tests' own code compiles much sooner like this.
target_compile_options(springtide_tests PRIVATE -O1)
if(SPRINGTIDE_SANITIZE)
    target_compile_options(springtide_tests PRIVATE -fno-sanitize=undefined -fno-sanitize-address-use-after-scope)
endif()
set_target_properties(springtide_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The program's tests preload this, and find it beside the program.
add_library(springtide_faults MODULE long_runs/faults.cpp)
target_link_libraries(springtide_faults PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(springtide_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# One CTest test for each back end, since opening one can take seconds. Tests run in the source
# folder, where the scenes are.
function(add_suite name filter)
    add_test(NAME ${name} COMMAND ${ARGN} $<TARGET_FILE:springtide_tests> --gtest_filter=${filter}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Sanitizers make a step some 25 times as long, so that build leaves out the long simulations. The
# same kernels run in the comparisons with the reference.
if(SPRINGTIDE_SANITIZE)
    string(JOIN ":" too_slow
        -*/cpu_128 *Flow.Still* *Flow.Taylor* *Flow.TheDamBreak* *TurekAndHron* *After100Steps* *AHundredMillion*
        *Coupling.ARaft* *Coupling.ASubmerged* *Coupling.APlate* *Coupling.APiston* *Coupling.Oil*
        *Coupling.ADropHas* *Coupling.ABodyPlaced* *Coupling.AnInletInAWall*
        *Substeps.AStiff* *Substeps.AnUndamped* *Substeps.ARigid* *Substeps.ALight* *Bodies.AnElasticBarTwo*
        *Bodies.UndampedEnergy* *Bodies.AWideStrip*
        *TrueContact.Round* *FluidCase.* *FluidProperty.Settled* *FluidProperty.Energy* *FluidProperty.Archimedes*)
    set(quick_alone -m "not slow")
endif()

add_suite(host "-*/*")
add_suite(cpu "*/cpu*${too_slow}")
# PoCL compiles each kernel on one core, and a second thread gains it little. So suites run side by side.
set(flows "*Flow.*/opencl:*FluidCase.*/opencl:*FluidProperty.*/opencl")
set(longest *Flow.Taylor* *FluidCase.ASiphon* *FluidProperty.Settled* *FluidProperty.Archimedes* *Coupling.ADropHas* *Coupling.APiston*)
if(SPRINGTIDE_LONG_OPENCL_TESTS)
    set(longest "")
endif()
list(JOIN longest ":" longest)
add_suite(opencl "*/opencl-${flows}:${longest}")
add_suite(opencl_flows "${flows}-${longest}")
add_suite(opencl_portable "*/opencl_portable")
set_tests_properties(opencl opencl_flows PROPERTIES COST 1000)
set_tests_properties(opencl opencl_flows opencl_portable PROPERTIES ENVIRONMENT POCL_MAX_PTHREAD_COUNT=1)
add_suite(cuda "*/cuda*")

# Oclgrind interprets every kernel and checks each access, so it gets the small tests alone.
find_program(OCLGRIND oclgrind)
if(SPRINGTIDE_REQUIRE_ALL AND NOT OCLGRIND)
    message(FATAL_ERROR "Oclgrind was not found.")
endif()
if(OCLGRIND AND with_opencl AND NOT SPRINGTIDE_SANITIZE)
    add_suite(oclgrind "*Compute.Typed*/opencl:*EveryKernel*/opencl" ${OCLGRIND} --data-races --check-api)
    set_tests_properties(oclgrind PROPERTIES
        FAIL_REGULAR_EXPRESSION "Invalid (read|write)|data race|OpenCL runtime error|Unaligned|divergence|OCLGRIND FATAL")
endif()

# Mesa's driver for AMD's and Intel's GPUs, here on its CPU device. It is slow to compile.
find_file(RUSTICL rusticl.icd PATHS /etc/OpenCL/vendors)
if(SPRINGTIDE_REQUIRE_ALL AND NOT RUSTICL)
    message(FATAL_ERROR "Mesa's rusticl was not found.")
endif()
if(RUSTICL AND with_opencl)
    add_suite(rusticl "*AgainstReference.EveryKernel*/opencl")
    set_tests_properties(rusticl PROPERTIES COST 500 ENVIRONMENT "OCL_ICD_VENDORS=${RUSTICL};RUSTICL_ENABLE=llvmpipe")
    if(SPRINGTIDE_REQUIRE_ALL)
        set_tests_properties(rusticl PROPERTIES SKIP_RETURN_CODE 255)
    endif()
endif()

# The program as users run it, with its files read by h5py and VTK.
find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND)
    execute_process(COMMAND ${Python3_EXECUTABLE} -c "import h5py, pytest" RESULT_VARIABLE missing ERROR_QUIET)
endif()
if(Python3_FOUND AND NOT missing)
    # In parts, which run side by side.
    set(pytest ${Python3_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider ${quick_alone} ${CMAKE_CURRENT_SOURCE_DIR})
    set(long_runs test_kills.py test_resume.py test_safe_files.py test_open_boundaries.py test_probes.py test_viscosity.py)
    list(JOIN long_runs " or " long_runs)
    add_test(NAME long_runs COMMAND ${pytest} -k "${long_runs}")
    add_test(NAME program COMMAND ${pytest} -k "not (${long_runs})" --ignore ${CMAKE_CURRENT_SOURCE_DIR}/ranks)
    set(pytest_suites long_runs program)
    # MPI libraries keep memory to the end, which the sanitizers would report as leaks.
    if(NOT SPRINGTIDE_SANITIZE)
        list(POP_BACK pytest)
        add_test(NAME ranks COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/ranks)
        list(APPEND pytest_suites ranks)
    endif()
    set_tests_properties(${pytest_suites} PROPERTIES ENVIRONMENT SPRINGTIDE=$<TARGET_FILE:springtide>)
else()
    message(WARNING "The program's tests need Python with pytest and h5py, and are left out.")
endif()
