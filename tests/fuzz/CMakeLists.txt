if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "The fuzzers need libFuzzer. Use scripts/fuzz, or set CXX=clang++.")
endif()

# Each fuzzer compiles only the sources that it needs, with the sanitizers on.
function(lbm_add_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${name} ${name}.cpp ${sources})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(${name} PRIVATE -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS ${sanitizers})
  target_link_options(${name} PRIVATE ${sanitizers})
  target_link_libraries(${name} PRIVATE lbm_options)
endfunction()

set(geometry_libraries HDF5::HDF5 lbm_comm TIFF::TIFF ZLIB::ZLIB tinyobjloader::tinyobjloader)

lbm_add_fuzzer(fuzz_case io/case/*.cpp io/geometry/*.cpp io/hdf5/hdf5.cpp)
target_link_libraries(fuzz_case PRIVATE lbm_codegen PkgConfig::muparser PkgConfig::yaml_cpp
                      PkgConfig::xxhash ${geometry_libraries})

foreach(name fuzz_mesh fuzz_image)
  lbm_add_fuzzer(${name} io/geometry/*.cpp io/case/text/words.cpp io/hdf5/hdf5.cpp)
  target_link_libraries(${name} PRIVATE ${geometry_libraries})
endforeach()

lbm_add_fuzzer(fuzz_waveform io/case/text/waveform.cpp io/case/text/encoding.cpp
               io/case/text/words.cpp)
lbm_add_fuzzer(fuzz_stl io/geometry/stl.cpp io/geometry/mesh.cpp io/geometry/mesh_parts.cpp)
