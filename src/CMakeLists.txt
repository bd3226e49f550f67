add_library(scmsg SHARED)
add_library(scmsg::scmsg ALIAS scmsg)
target_compile_features(scmsg PUBLIC cxx_std_20)
target_include_directories(scmsg PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/scmsg>)
target_link_libraries(scmsg
  PUBLIC MPI::MPI_CXX Threads::Threads
  PRIVATE Boost::headers ${CMAKE_DL_LIBS})
set_target_properties(scmsg PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Calls within the library go direct. It is never unloaded, since it may have an exit handler.
target_compile_options(scmsg PRIVATE -fno-semantic-interposition)
target_link_options(scmsg PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)

# Installs the named headers of the calling folder, under the path that users include them by.
function(scmsg_public_headers)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  install(FILES ${ARGN} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/scmsg/${folder})
endfunction()

add_subdirectory(util/ref)
add_subdirectory(util/class)
add_subdirectory(util/keyval)
add_subdirectory(util/group)
add_subdirectory(conformance)
add_subdirectory(gpu)
add_subdirectory(bin)
