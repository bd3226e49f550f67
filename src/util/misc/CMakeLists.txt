scmsg_public_headers(scexception.h)
