lbm_add_library(lbm_io)
target_link_libraries(lbm_io
  PUBLIC lbm_comm lbm_codegen
  PRIVATE HDF5::HDF5 PNG::PNG PkgConfig::muparser PkgConfig::yaml_cpp PkgConfig::xxhash
          PkgConfig::fftw nlohmann_json::nlohmann_json Threads::Threads
          TIFF::TIFF ZLIB::ZLIB tinyobjloader::tinyobjloader)
