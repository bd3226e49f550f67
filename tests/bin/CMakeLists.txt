find_package(nlohmann_json 3.10 REQUIRED)

add_library(faulty_classes MODULE faulty_classes.cc)
target_link_libraries(faulty_classes PRIVATE scmsg::scmsg)

scmsg_test(command_test command_test.cc)
target_link_libraries(command_test PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(command_test scmsg_command faulty_classes)
string(JOIN " " mpirun_words ${mpirun})
target_compile_definitions(command_test PRIVATE
  SCMSG_COMMAND="$<TARGET_FILE:scmsg_command>"
  SCMSG_FAULTY_CLASSES="$<TARGET_FILE:faulty_classes>"
  SCMSG_INPUT_DIR="${PROJECT_SOURCE_DIR}/input"
  SCMSG_MPIRUN="${mpirun_words}")
