add_library(lbm_options INTERFACE)
target_include_directories(lbm_options INTERFACE ${PROJECT_SOURCE_DIR})
# Contraction is off so that host arithmetic gives the same bits with every compiler.
target_compile_options(lbm_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                       -Wno-sign-compare -ffp-contract=off
                       $<$<BOOL:${LBM_WARNINGS_AS_ERRORS}>:-Werror>)
target_link_libraries(lbm_options INTERFACE fmt::fmt)

# A library of every source file below the current folder, apart from apps/.
function(lbm_add_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "^${CMAKE_CURRENT_SOURCE_DIR}/apps/")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC lbm_options)
endfunction()

# Lets the target's sources say `#include "embedded/NAME.inc"` to get a file as a string literal.
function(lbm_embed target)
  foreach(path ${ARGN})
    get_filename_component(name ${path} NAME)
    file(READ ${path} text)
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.inc
         CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
