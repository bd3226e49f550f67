scmsg_test(ref_test ref_test.cc)
