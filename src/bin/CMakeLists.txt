find_package(nlohmann_json 3.10 REQUIRED)

add_library(scmsg_command_parts OBJECT
  check.cc classes.cc explain.cc explain_picture.cc explain_table.cc input.cc main.cc
  measure.cc plan.cc report.cc run.cc workloads.cc)
target_compile_definitions(scmsg_command_parts PRIVATE SCMSG_VERSION="${PROJECT_VERSION}")
target_link_libraries(scmsg_command_parts
  PUBLIC scmsg::scmsg Boost::program_options
  PRIVATE nlohmann_json::nlohmann_json)

if(TARGET scmsg::gpu)
  add_executable(scmsg_command device_buffer.cc)
  target_link_libraries(scmsg_command PRIVATE scmsg::gpu)
else()
  add_executable(scmsg_command device_buffer_none.cc)
endif()
target_link_libraries(scmsg_command PRIVATE scmsg_command_parts)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(scmsg_command PROPERTIES
  OUTPUT_NAME scmsg
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  INSTALL_RPATH $ORIGIN/${bin_to_lib}
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS scmsg_command)
