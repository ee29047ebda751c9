find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One program of unit tests for each library. tests/end_to_end runs the built programs.
foreach(library codegen comm io solver)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${library}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(test_${library} ${sources})
  target_link_libraries(test_${library} PRIVATE lbm_${library} GTest::gmock GTest::gtest_main
                        rapidcheck)
  target_compile_options(test_${library} PRIVATE -O0)
  target_compile_definitions(test_${library} PRIVATE LBM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(test_${library} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${library} COMMAND test_${library})
endforeach()

# Once it is preloaded, the solver finds it under this name.
add_library(pretended_driver SHARED end_to_end/pretended_driver.cpp)
target_link_libraries(pretended_driver PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
set_target_properties(pretended_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      CXX_VISIBILITY_PRESET default)
