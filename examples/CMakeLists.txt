# A project of its own, built against the installed package as yours would be.
cmake_minimum_required(VERSION 3.22)
project(scmsg_examples LANGUAGES CXX)

find_package(scmsg REQUIRED)

add_executable(pi pi.cc)
target_link_libraries(pi PRIVATE scmsg::scmsg)

add_executable(conform conform.cc)
target_link_libraries(conform PRIVATE scmsg::conformance)

add_library(star MODULE star.cc)
target_link_libraries(star PRIVATE scmsg::scmsg)
configure_file(star.in star.in COPYONLY)

add_subdirectory(tcp)

if(TARGET scmsg::gpu)
  add_executable(fock_on_device)
  target_link_libraries(fock_on_device PRIVATE scmsg::gpu)
  scmsg_gpu_sources(fock_on_device gpu/fock_on_device.cc)
endif()
