target_sources(scmsg PRIVATE
  channel/endpoint.cc
  channel/shared_channel.cc
  channel/shared_heap.cc
  channel/shared_segment.cc
  channel/transport_channel.cc
  component/component.cc
  component/explainer.cc
  component/module_stack.cc
  component/mpi_call.cc
  component/mpi_component.cc
  component/mpi_rules.cc
  component/narrator.cc
  component/poll.cc
  component/ranking.cc
  component/schedule_cache.cc
  component/schedule_component.cc
  component/schedule_module.cc
  component/spacc.cc
  messaging/outbox.cc
  messaging/point_to_point.cc
  messaging/remote_stream.cc
  messaging/shared_stream.cc
  process_group/indexed_list.cc
  process_group/processgroup.cc
  process_group/progression.cc
  process_group/selection.cc
  process_group/sequence.cc
  reduction/folder.cc
  reduction/kernels.cc
  runtime/arguments.cc
  runtime/call_log.cc
  runtime/call_record.cc
  runtime/default_group.cc
  runtime/derived_group.cc
  runtime/family.cc
  runtime/group_collectives.cc
  runtime/group_core.cc
  runtime/group_messages.cc
  runtime/group_setup.cc
  runtime/group_split.cc
  runtime/message.cc
  runtime/node_memory.cc
  runtime/replicas.cc
  runtime/supervisor.cc
  runtime/uneven_layout.cc
  schedule/compile.cc
  schedule/executor.cc
  schedule/pattern_rules.cc
  schedule/proof.cc
  schedule/rendezvous.cc
  schedule/rounds.cc
  schedule/terms.cc
  topology/autotopology.cc
  topology/circulant.cc
  topology/compose.cc
  topology/direct.cc
  topology/exchanges.cc
  topology/graph.cc
  topology/hcube.cc
  topology/hierarchical.cc
  topology/hierarchy.cc
  topology/link_graph.cc
  topology/rankorder.cc
  topology/ring.cc
  topology/stand_in.cc
  topology/topology.cc
  topology/topology_proof.cc
  topology/two_levels.cc
  topology/walks.cc
  transport/messmpi.cc
  transport/messproc.cc
  transport/messthread.cc
  transport/mpi_library.cc
  transport/thread_hub.cc)

file(GLOB headers CONFIGURE_DEPENDS *.h)
scmsg_public_headers(${headers})
# Kernels in users' programs include these.
install(FILES reduction/operations.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/scmsg/util/group/reduction)
install(FILES runtime/call_record.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/scmsg/util/group/runtime)
# ProcessGroup holds these by value.
install(FILES process_group/progression.h process_group/sequence.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/scmsg/util/group/process_group)

# Builds the reduction loops for one instruction set. Results must not depend on which: so no
# fused multiply-add, which the compiler's own vectoriser would bring back in complex products.
function(scmsg_kernels name vector_bytes)
  add_library(scmsg_${name} OBJECT reduction/kernel_loops.cc)
  set_target_properties(scmsg_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(scmsg_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(scmsg_${name} PRIVATE Boost::headers)
  target_compile_definitions(scmsg_${name} PRIVATE
    SCMSG_KERNEL_TABLE=${name}_kernels SCMSG_VECTOR_BYTES=${vector_bytes})
  target_compile_options(scmsg_${name} PRIVATE
    -ffp-contract=off -fno-fast-math -fno-tree-vectorize -fno-tree-slp-vectorize ${ARGN})
  target_sources(scmsg PRIVATE $<TARGET_OBJECTS:scmsg_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Processors without PREFETCHW run it as a no-op.
  target_compile_options(scmsg PRIVATE -mprfchw)
  scmsg_kernels(baseline 16 -mprfchw)
  scmsg_kernels(avx2 32 -mprfchw -mavx2)
  scmsg_kernels(avx512 64 -mprfchw -mavx512bw -mavx512dq -mavx512vl)
else()
  scmsg_kernels(baseline 16)
endif()
