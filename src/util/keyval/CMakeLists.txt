target_sources(scmsg PRIVATE
  aggregate.cc assigned.cc base.cc dump.cc keypath.cc keyvalval.cc number.cc object.cc parsed.cc
  prefix.cc spelling.cc stringkeyval.cc
  syntax/expression.cc syntax/parser.cc syntax/resolver.cc syntax/scanner.cc syntax/source.cc
  syntax/tree.cc syntax/writer.cc)
scmsg_public_headers(base.h keyval.h keyvalval.h limits.h)
