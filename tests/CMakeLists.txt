find_package(PkgConfig REQUIRED)
pkg_check_modules(CppUnit REQUIRED IMPORTED_TARGET cppunit)

add_library(test_main OBJECT support/main.cc)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_main PUBLIC scmsg::scmsg PkgConfig::CppUnit)
target_compile_definitions(test_main PUBLIC
  SCMSG_REFERENCE_DIR="${PROJECT_SOURCE_DIR}/../shared/reference")

# Builds the CppUnit program `name`. Tests are compiled lightly, since the library does the work.
function(scmsg_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_main)
  target_compile_options(${name} PRIVATE -O1)
endfunction()

# Builds the CppUnit program `name` and runs it as one CTest test.
function(scmsg_test name)
  scmsg_test_program(${name} ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(util/ref)
add_subdirectory(util/class)
add_subdirectory(util/keyval)
