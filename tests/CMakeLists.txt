find_path(CPPUNIT_INCLUDE_DIR cppunit/Test.h REQUIRED)
find_library(CPPUNIT_LIBRARY cppunit REQUIRED)

add_library(test_main OBJECT support/main.cc)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(test_main SYSTEM PUBLIC ${CPPUNIT_INCLUDE_DIR})
target_link_libraries(test_main PUBLIC scmsg::scmsg ${CPPUNIT_LIBRARY})
target_compile_definitions(test_main PUBLIC
  SCMSG_REFERENCE_DIR="${PROJECT_SOURCE_DIR}/../shared/reference")

# Builds the CppUnit program `name`. Tests are compiled lightly, since the library does the work.
function(scmsg_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_main)
  target_compile_options(${name} PRIVATE -O1)
endfunction()

# Followed by a number of ranks and a program.
set(mpirun ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
file(STRINGS ${PROJECT_SOURCE_DIR}/scripts/lib/mpi.env mpi_environment REGEX "^[A-Z]")

set(SCMSG_TEST_TIMEOUT 300 CACHE STRING "Seconds after which a test is taken to hang")

# Runs the command that follows `name` as one CTest test.
function(scmsg_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${SCMSG_TEST_TIMEOUT} ENVIRONMENT "${mpi_environment}")
endfunction()

# Builds the CppUnit program `name` and runs it as one CTest test.
function(scmsg_test name)
  scmsg_test_program(${name} ${ARGN})
  scmsg_add_test(${name} $<TARGET_FILE:${name}>)
endfunction()

add_subdirectory(util/ref)
add_subdirectory(util/class)
add_subdirectory(util/keyval)
add_subdirectory(util/group)
add_subdirectory(hosts)
add_subdirectory(gpu)
add_subdirectory(bin)
add_subdirectory(package)
