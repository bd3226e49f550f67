set(sources
  array_test.cc device_collective_test.cc device_fault_test.cc gpu_checks.cc mixed_ranks_test.cc
  stream_test.cc team_test.cc)

function(gpu_test name)
  scmsg_add_test(gpu.${name} ${ARGN})
  set_tests_properties(gpu.${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endfunction()

# The same tests for each `build`: stand_in, or the real platform, where they skip without a GPU.
function(gpu_tests build)
  set(program $<TARGET_FILE:test_gpu_${build}>)
  foreach(suite Array DeviceCollective DeviceFault Launch Stream Team)
    gpu_test(${build}.${suite} ${program} ${suite}Test)
  endforeach()
  set_tests_properties(gpu.${build}.Array PROPERTIES
    PASS_REGULAR_EXPRESSION "edited\\[0\\] = 7" FAIL_REGULAR_EXPRESSION FAILURES)
  foreach(job "DeviceCollective;2" "Stream;3" "Team;4" "MixedRanks;2" "KilledProcess;2")
    list(GET job 0 suite)
    list(GET job 1 nproc)
    gpu_test(${build}.processes.${suite} ${mpirun} ${nproc} ${program} ${suite}Test)
    set_property(TEST gpu.${build}.processes.${suite} APPEND PROPERTY ENVIRONMENT SCMSG_TEST_PROCESSES=1)
  endforeach()
  set_tests_properties(gpu.${build}.processes.KilledProcess PROPERTIES
    PASS_REGULAR_EXPRESSION "the device and the host both noticed")
endfunction()

scmsg_test_program(test_gpu_stand_in ${sources} test_kernels.cc)
target_link_libraries(test_gpu_stand_in PRIVATE group_checks scmsg_gpu_stand_in)
gpu_tests(stand_in)

add_executable(scmsg_stand_in ${PROJECT_SOURCE_DIR}/src/bin/device_buffer.cc)
target_link_libraries(scmsg_stand_in PRIVATE scmsg_command_parts scmsg_gpu_stand_in)
gpu_test(stand_in.gpu-ipc.in $<TARGET_FILE:scmsg_stand_in> run ${PROJECT_SOURCE_DIR}/input/gpu-ipc.in)
gpu_test(stand_in.gpu-ring.in ${mpirun} 2 $<TARGET_FILE:scmsg_stand_in> run ${PROJECT_SOURCE_DIR}/input/gpu-ring.in)

# The example and the benchmark, so that CI runs them. The benchmark's times mean nothing here.
set(example ${PROJECT_SOURCE_DIR}/examples/gpu/fock_on_device.cc)
set(benchmark ${PROJECT_SOURCE_DIR}/benchmarks/gpu/targets.cc)
add_executable(gpu_example_stand_in ${example})
add_executable(gpu_targets_stand_in ${benchmark})
foreach(program gpu_example_stand_in gpu_targets_stand_in)
  target_link_libraries(${program} PRIVATE scmsg_gpu_stand_in)
endforeach()
gpu_test(stand_in.example $<TARGET_FILE:gpu_example_stand_in> -messagegrp ${PROJECT_SOURCE_DIR}/input/gpu-ipc.in)
set_tests_properties(gpu.stand_in.example PROPERTIES PASS_REGULAR_EXPRESSION "on 4 ranks: 10 40 160")
gpu_test(stand_in.benchmark $<TARGET_FILE:gpu_targets_stand_in> 2 1)

if(TARGET scmsg::gpu)
  scmsg_test_program(test_gpu_device ${sources})
  target_link_libraries(test_gpu_device PRIVATE group_checks scmsg::gpu)
  scmsg_gpu_sources(test_gpu_device test_kernels.cc)
  gpu_tests(device)
  if(SCMSG_GPU_PLATFORM STREQUAL cuda)
    set(ptx_of ${SCMSG_GPU_COMPILER} -x cu --expt-relaxed-constexpr -std=c++20 -DSCMSG_GPU_CUDA
      -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/tests -o /dev/stdout -ptx)
    # nvcc drops a host builtin from device code without a word. It did so to the size class.
    gpu_test(device.code ${ptx_of} ${CMAKE_CURRENT_SOURCE_DIR}/test_kernels.cc)
    set_tests_properties(gpu.device.code PROPERTIES PASS_REGULAR_EXPRESSION "clz\\.b64")
    gpu_test(device.arithmetic ${ptx_of} ${PROJECT_SOURCE_DIR}/src/gpu/host/kernel.cc)
    set_tests_properties(gpu.device.arithmetic PROPERTIES
      PASS_REGULAR_EXPRESSION "mul\\.rn\\.f64" FAIL_REGULAR_EXPRESSION "fma\\.rn\\.f")
  endif()
  add_executable(gpu_targets_device)
  target_link_libraries(gpu_targets_device PRIVATE scmsg::gpu)
  scmsg_gpu_sources(gpu_targets_device ${benchmark})
endif()
