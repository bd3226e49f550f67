add_library(group_checks OBJECT random_topology.cc rank_runners.cc sample_topologies.cc)
target_link_libraries(group_checks PUBLIC test_main scmsg::conformance)
target_compile_options(group_checks PRIVATE -O2)

scmsg_test_program(test_group
  async_test.cc collective_test.cc derived_test.cc fault_test.cc huge_test.cc kernel_test.cc
  proof_test.cc replica_test.cc send_test.cc setup_test.cc stress_test.cc topology_test.cc uneven_test.cc)
scmsg_test_program(test_topologies
  circulant_test.cc graph_test.cc hierarchical_test.cc rankorder_test.cc)
scmsg_test_program(test_group_memory memory_test.cc)
scmsg_test_program(test_group_mpi mpi_test.cc)
foreach(program test_group test_group_memory test_group_mpi test_topologies)
  target_link_libraries(${program} PRIVATE group_checks)
endforeach()

foreach(suite Async Collective Derived Fault Huge Kernel Proof Replica Send Setup Stress Topology Uneven)
  scmsg_add_test(group.${suite} $<TARGET_FILE:test_group> ${suite}Test)
endforeach()
foreach(suite Circulant Graph Hierarchical RankOrder)
  scmsg_add_test(group.${suite} $<TARGET_FILE:test_topologies> ${suite}Test)
endforeach()
scmsg_add_test(group.Memory $<TARGET_FILE:test_group_memory>)
set_tests_properties(group.Huge PROPERTIES SKIP_RETURN_CODE 77)

foreach(nproc 1 2 3 5)
  scmsg_add_test(mpi.Collectives.${nproc} ${mpirun} ${nproc} $<TARGET_FILE:test_group_mpi> MpiCollectives)
endforeach()
scmsg_add_test(mpi.Guest ${mpirun} 4 $<TARGET_FILE:test_group_mpi> MpiGuest)
# Without a single-copy mechanism, a long message moves only while its sender drives MPI.
set_property(TEST mpi.Guest APPEND PROPERTY ENVIRONMENT OMPI_MCA_btl_vader_single_copy_mechanism=none)
scmsg_add_test(mpi.Faults ${mpirun} 2 $<TARGET_FILE:test_group_mpi> MpiFaults)

scmsg_test_program(test_components component_test.cc)
scmsg_add_test(group.Component $<TARGET_FILE:test_components>)
scmsg_test_program(test_components_mpi component_mpi_test.cc explainer_mpi_test.cc)
foreach(program test_components test_components_mpi)
  target_link_libraries(${program} PRIVATE group_checks)
endforeach()
foreach(nproc 1 2 3 5)
  scmsg_add_test(mpi.Component.${nproc} ${mpirun} ${nproc} $<TARGET_FILE:test_components_mpi> MpiComponentCalls)
endforeach()
scmsg_add_test(mpi.Component.Life ${mpirun} 2 $<TARGET_FILE:test_components_mpi> MpiComponentLife)
scmsg_add_test(mpi.Explainer ${mpirun} 5 $<TARGET_FILE:test_components_mpi> MpiExplainer)

scmsg_test(test_process_group process_group_test.cc process_group_model_test.cc)
scmsg_test(test_process_group_space process_group_space_test.cc)
scmsg_test_program(test_process_group_mpi process_group_mpi_test.cc)
scmsg_add_test(mpi.ProcessGroup ${mpirun} 11 $<TARGET_FILE:test_process_group_mpi>)
add_executable(process_group_benchmark EXCLUDE_FROM_ALL
  ${PROJECT_SOURCE_DIR}/benchmarks/process_group/operations.cc)
target_link_libraries(process_group_benchmark PRIVATE scmsg::scmsg)

scmsg_test_program(test_conformance broken_transport_test.cc conformance_test.cc)
target_link_libraries(test_conformance PRIVATE group_checks)
scmsg_add_test(group.Conformance $<TARGET_FILE:test_conformance> ConformanceTest)
scmsg_add_test(group.BrokenTransport $<TARGET_FILE:test_conformance> BrokenTransportTest)

scmsg_test_program(test_against_mpi against_mpi_test.cc mpi_reference.cc)
target_link_libraries(test_against_mpi PRIVATE group_checks)
scmsg_add_test(mpi.AgainstMpi ${mpirun} 9 $<TARGET_FILE:test_against_mpi>)
