scmsg_test_program(test_two_hosts two_hosts_test.cc)
target_link_libraries(test_two_hosts PRIVATE group_checks)

set(two_hosts ${PROJECT_SOURCE_DIR}/scripts/two-hosts --limit ${SCMSG_TEST_TIMEOUT})
scmsg_add_test(hosts.block ${two_hosts} $<TARGET_FILE:test_two_hosts>)
scmsg_add_test(hosts.round_robin ${two_hosts} --round-robin $<TARGET_FILE:test_two_hosts>)
set_property(TEST hosts.block APPEND PROPERTY ENVIRONMENT HOST_OF_RANK=1122)
set_property(TEST hosts.round_robin APPEND PROPERTY ENVIRONMENT HOST_OF_RANK=1212)
# With no shared memory in MPI, all that it carries shows on a network interface.
set_property(TEST hosts.block hosts.round_robin APPEND PROPERTY ENVIRONMENT
  MPIEXEC=${MPIEXEC_EXECUTABLE} OMPI_MCA_btl=self,tcp)
set_property(TEST hosts.block hosts.round_robin PROPERTY SKIP_RETURN_CODE 77)
