# A project that uses Springtide: an installed one, or with -DSPRINGTIDE_GIT=URL one that it fetches.
cmake_minimum_required(VERSION 3.22)
project(SpringtideExamples LANGUAGES CXX)

set(SPRINGTIDE_TAG main CACHE STRING "The branch, tag or commit to fetch")
if(SPRINGTIDE_GIT)
    include(FetchContent)
    FetchContent_Declare(Springtide GIT_REPOSITORY ${SPRINGTIDE_GIT} GIT_TAG ${SPRINGTIDE_TAG})
    FetchContent_MakeAvailable(Springtide)
elseif(NOT TARGET Springtide::springtide)
    find_package(Springtide 0.1 REQUIRED)
endif()

foreach(example dam_break read_run resume throw_ball)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE Springtide::springtide)
endforeach()
