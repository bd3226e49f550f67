cmake_minimum_required(VERSION 3.22)
project(scmsg VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "Message passing for quantum chemistry, in the style of the SC Toolkit")

option(SCMSG_BUILD_TESTS "Build the test suite" ${PROJECT_IS_TOP_LEVEL})
option(SCMSG_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
find_package(Threads REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's retired C++ bindings")
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
include(cmake/gpu_platform.cmake)

add_compile_options(-Wall -Wextra -Wpedantic $<$<BOOL:${SCMSG_WERROR}>:-Werror>)
# GCC 12 reports overlapping copies in correct code such as `"text" + std::string()`. The second
# flag is for clang-tidy, which reads these options and does not know the first.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict -Wno-unknown-warning-option)
endif()

add_subdirectory(src)
include(cmake/package.cmake)

if(SCMSG_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
