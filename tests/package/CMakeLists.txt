scmsg_add_test(package ${CMAKE_CURRENT_SOURCE_DIR}/use-package ${PROJECT_SOURCE_DIR}
  ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
set_property(TEST package APPEND PROPERTY ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})

# The examples are built by that test; this only puts them in the compilation database.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cc)
add_library(examples_for_lint OBJECT EXCLUDE_FROM_ALL ${examples})
target_link_libraries(examples_for_lint PRIVATE scmsg::scmsg)

# The TCP transport is also linked into a program that tests it from within.
file(GLOB tcp_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/tcp/*.cc)
scmsg_test(test_tcp tcp_connection_test.cc tcp_group_test.cc ${tcp_sources})
target_include_directories(test_tcp PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(test_tcp PRIVATE group_checks Boost::headers Threads::Threads)
target_compile_definitions(test_tcp PRIVATE TCPRUN="${PROJECT_SOURCE_DIR}/examples/tcp/tcprun")
