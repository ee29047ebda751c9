find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS core.cpp process.cpp)
target_link_libraries(_core PRIVATE lbm_solver)
set_target_properties(_core PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lbm_solve
                      INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core DESTINATION lbm_solve COMPONENT python EXCLUDE_FROM_ALL)

# The build folder then holds a whole package, for the tests.
file(GLOB modules RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS lbm_solve/*.py)
foreach(module ${modules})
  configure_file(${module} ${module} COPYONLY)
endforeach()
