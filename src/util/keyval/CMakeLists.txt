target_sources(scmsg PRIVATE
  aggregate.cc assigned.cc base.cc dump.cc keypath.cc keyvalval.cc number.cc object.cc parsed.cc
  prefix.cc spelling.cc stringkeyval.cc
  syntax/expression.cc syntax/parser.cc syntax/resolver.cc syntax/scanner.cc syntax/source.cc
  syntax/tree.cc syntax/writer.cc)
scmsg_public_headers(base.h keyval.h keyvalval.h limits.h)

# GCC 12 reports overlapping copies in correct code such as `"text" + std::string()`. The second
# flag is for clang-tidy, which reads these options and does not know the first.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(scmsg PRIVATE -Wno-restrict -Wno-unknown-warning-option)
endif()
