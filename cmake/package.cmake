# Installs the library with files for find_package and pkg-config. Both find the package relative
# to themselves, so the installed tree can be moved.
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/scmsg)
install(TARGETS scmsg EXPORT scmsgTargets)
install(EXPORT scmsgTargets NAMESPACE scmsg:: DESTINATION ${config_dir})
configure_package_config_file(cmake/scmsgConfig.cmake.in scmsgConfig.cmake
  INSTALL_DESTINATION ${config_dir})
write_basic_package_version_file(scmsgConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/scmsgConfig.cmake ${PROJECT_BINARY_DIR}/scmsgConfigVersion.cmake
  cmake/scmsgGpuSources.cmake DESTINATION ${config_dir})

# The flags of the very MPI that the library was built with: another's would not link with it.
list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_includes)
list(TRANSFORM MPI_CXX_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE mpi_definitions)
string(JOIN " " pc_mpi_cflags ${mpi_includes} ${mpi_definitions})
string(JOIN " " pc_mpi_libs ${MPI_CXX_LINK_FLAGS} ${MPI_CXX_LIBRARIES})
set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_prefix ${pc_dir} ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH pc_to_include ${pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/scmsg.pc.in scmsg.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/scmsg.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(DIRECTORY input DESTINATION ${CMAKE_INSTALL_DATADIR}/scmsg)
