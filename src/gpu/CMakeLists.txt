set(host_sources
  host/array.cc host/context.cc host/gpuipc.cc host/device_tables.cc host/module.cc
  host/module_setup.cc host/peer_memory.cc host/schedule_table.cc host/symmetric_heap.cc host/team.cc
  host/team_record.cc host/team_split.cc host/watchdog.cc)

function(scmsg_gpu_library name)
  add_library(${name} SHARED ${host_sources} ${ARGN})
  target_link_libraries(${name} PUBLIC scmsg PRIVATE Boost::headers)
  # A program may need no more of it than the classes that it registers.
  target_link_options(${name} INTERFACE LINKER:--no-as-needed)
endfunction()

# The tests always have the stand-in. It is never installed, and nothing else links it.
if(SCMSG_BUILD_TESTS)
  scmsg_gpu_library(scmsg_gpu_stand_in
    host/kernel.cc stand_in/devices.cc stand_in/grid.cc stand_in/streams.cc)
  target_compile_definitions(scmsg_gpu_stand_in PUBLIC SCMSG_GPU_STAND_IN)
  target_compile_options(scmsg_gpu_stand_in PUBLIC -O1 -ffp-contract=off -fno-strict-aliasing)
endif()

if(NOT SCMSG_GPU_PLATFORM)
  return()
endif()

scmsg_gpu_library(scmsg_gpu)
add_library(scmsg::gpu ALIAS scmsg_gpu)
set_target_properties(scmsg_gpu PROPERTIES
  EXPORT_NAME gpu
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH $ORIGIN
  INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_definitions(scmsg_gpu PUBLIC ${SCMSG_GPU_DEFINITIONS})
target_include_directories(scmsg_gpu SYSTEM PUBLIC ${SCMSG_GPU_INCLUDE_DIR})
target_link_libraries(scmsg_gpu PUBLIC ${SCMSG_GPU_RUNTIME})
scmsg_gpu_sources(scmsg_gpu host/kernel.cc)

install(TARGETS scmsg_gpu EXPORT scmsgTargets)
file(GLOB headers CONFIGURE_DEPENDS *.h)
scmsg_public_headers(${headers})
install(DIRECTORY device DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/scmsg/gpu)
