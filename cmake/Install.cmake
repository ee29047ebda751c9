include(GNUInstallDirs)

get_property(programs DIRECTORY solver PROPERTY BUILDSYSTEM_TARGETS)
list(FILTER programs INCLUDE REGEX "^lbm-")
# Libraries that came from a cluster's modules are then found without loading those again.
set_property(TARGET ${programs} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs})

set(data_folder ${CMAKE_INSTALL_DATADIR}/lbm-solve)
install(DIRECTORY configs docs jobs DESTINATION ${data_folder}
        PATTERN output EXCLUDE PATTERN __pycache__ EXCLUDE)
file(GLOB top_pages CONFIGURE_DEPENDS *.md)
install(FILES ${top_pages} solver/tuning/tuning.json DESTINATION ${data_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The lbm-solve developers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Runs flows from a case file on any number of GPUs or CPUs, through OpenCL and MPI.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, pocl-opencl-icd | opencl-icd")
include(CPack)
