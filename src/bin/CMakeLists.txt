find_package(nlohmann_json 3.10 REQUIRED)

add_executable(scmsg_command
  check.cc classes.cc input.cc main.cc measure.cc plan.cc report.cc run.cc workloads.cc)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(scmsg_command PROPERTIES
  OUTPUT_NAME scmsg
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  INSTALL_RPATH $ORIGIN/${bin_to_lib})
target_compile_definitions(scmsg_command PRIVATE SCMSG_VERSION="${PROJECT_VERSION}")
target_link_libraries(scmsg_command PRIVATE
  scmsg::scmsg Boost::program_options nlohmann_json::nlohmann_json)
install(TARGETS scmsg_command)
