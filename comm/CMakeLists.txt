lbm_add_library(lbm_comm)
target_link_libraries(lbm_comm PUBLIC MPI::MPI_CXX)
