target_sources(scmsg PRIVATE class.cc described.cc plugin.cc scexception.cc)
scmsg_public_headers(class.h proxy.h scexception.h text.h)

add_subdirectory(../misc misc)
