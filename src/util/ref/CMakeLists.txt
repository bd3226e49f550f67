scmsg_public_headers(ref.h)
