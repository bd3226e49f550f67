add_library(scmsg_conformance SHARED
  check.cc collectives.cc conformance.cc derived_groups.cc letters.cc messages.cc reductions.cc
  transport.cc trials.cc)
add_library(scmsg::conformance ALIAS scmsg_conformance)
target_link_libraries(scmsg_conformance PUBLIC scmsg)
set_target_properties(scmsg_conformance PROPERTIES
  EXPORT_NAME conformance
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH $ORIGIN
  INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS scmsg_conformance EXPORT scmsgTargets)
scmsg_public_headers(conformance.h)
