scmsg_test(keyval_test
  errors_test.cc fuzz.cc language_test.cc objects_test.cc property_test.cc real_files_test.cc
  sources_test.cc values_test.cc)
target_link_libraries(keyval_test PRIVATE uses_test_plugin)

# doc/keyval.md says how to build and run the fuzzer.
option(SCMSG_FUZZ "Build keyval_fuzz, the libFuzzer target of the input parser" OFF)
if(SCMSG_FUZZ)
  add_executable(keyval_fuzz fuzz.cc)
  target_link_libraries(keyval_fuzz PRIVATE scmsg::scmsg)
  target_link_options(keyval_fuzz PRIVATE -fsanitize=fuzzer)
endif()
