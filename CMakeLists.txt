cmake_minimum_required(VERSION 3.20)
project(lbm-solve VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A lattice Boltzmann flow solver for GPU clusters")

option(LBM_BUILD_TESTS "Build the unit tests (needs GoogleTest and RapidCheck)" OFF)
option(LBM_BUILD_PYTHON "Build the Python module (needs pybind11); the tests imply it" OFF)
option(LBM_BUILD_FUZZERS "Build the fuzzers of the input readers (needs clang)" OFF)
option(LBM_WARNINGS_AS_ERRORS "Stop the build at a compiler warning" OFF)
option(CMAKE_UNITY_BUILD "Compile eight sources at a time, which reads the headers less often" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The Python module takes in the libraries. With their symbols hidden, that costs them no speed.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(codegen)
add_subdirectory(comm)
add_subdirectory(io)
add_subdirectory(solver)

if(LBM_BUILD_PYTHON OR LBM_BUILD_TESTS)
  add_subdirectory(python)
endif()
if(LBM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(LBM_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/Install.cmake)
