find_package(nlohmann_json 3.10 REQUIRED)

add_library(users_classes MODULE users_classes.cc)
target_link_libraries(users_classes PRIVATE scmsg::scmsg)

scmsg_test(command_test command_test.cc)
target_link_libraries(command_test PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(command_test scmsg_command users_classes)
string(JOIN " " mpirun_words ${mpirun})
target_compile_definitions(command_test PRIVATE
  SCMSG_COMMAND="$<TARGET_FILE:scmsg_command>"
  SCMSG_USERS_CLASSES="$<TARGET_FILE:users_classes>"
  SCMSG_INPUT_DIR="${PROJECT_SOURCE_DIR}/input"
  SCMSG_MPIRUN="${mpirun_words}")
