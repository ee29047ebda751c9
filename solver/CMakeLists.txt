lbm_add_library(lbm_solver)
target_link_libraries(lbm_solver
  PUBLIC lbm_io OpenCL::OpenCL
  PRIVATE nlohmann_json::nlohmann_json TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(lbm_solver PUBLIC
  CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_TARGET_OPENCL_VERSION=120
  CL_HPP_ENABLE_EXCEPTIONS LBM_VERSION="${PROJECT_VERSION}")

lbm_embed(lbm_solver ${CMAKE_CURRENT_SOURCE_DIR}/tuning/tuning.json)

file(GLOB programs CONFIGURE_DEPENDS apps/*.cpp)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE "_" "-" name ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE lbm_solver CLI11::CLI11)
endforeach()
