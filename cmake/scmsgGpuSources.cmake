# scmsg_gpu_sources(TARGET FILE...) compiles files that hold kernels with the GPU compiler that scmsg
# was built with, and adds them to a target that links scmsg::gpu. The rest of the target keeps the
# ordinary C++ compiler. CMake's own HIP language does not find Debian's HIP, hence a custom command.
function(scmsg_gpu_sources target)
  set(includes "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(flags ${SCMSG_GPU_FLAGS})
  if(SCMSG_WERROR)
    list(APPEND flags ${SCMSG_GPU_WERROR})
  endif()
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    string(MD5 hash "${file}")
    string(SUBSTRING ${hash} 0 6 hash)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}.${name}.${hash}.o)
    add_custom_command(OUTPUT ${object}
      COMMAND ${SCMSG_GPU_COMPILER} ${flags} -std=c++20 -O3
        "-I$<JOIN:${includes},;-I>" "-D$<JOIN:${definitions},;-D>"
        -MD -MF ${object}.d -c ${file} -o ${object}
      DEPENDS ${file}
      DEPFILE ${object}.d
      COMMENT "Building ${SCMSG_GPU_PLATFORM} object ${name}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE ${object})
  endforeach()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()
