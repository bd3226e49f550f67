# A class that only a plugin provides; the KeyVal tests load it too.
add_library(test_plugin MODULE plugin.cc)
target_link_libraries(test_plugin PRIVATE scmsg::scmsg)
add_library(uses_test_plugin INTERFACE)
add_dependencies(uses_test_plugin test_plugin)
target_compile_definitions(uses_test_plugin INTERFACE
  SCMSG_TEST_PLUGIN="$<TARGET_FILE:test_plugin>")

# A class that nothing but ForceLink pulls out of a static library.
add_library(test_archive STATIC archived.cc)
target_link_libraries(test_archive PRIVATE scmsg::scmsg)

scmsg_test(class_test class_test.cc exception_test.cc)
target_link_libraries(class_test PRIVATE test_archive uses_test_plugin)
