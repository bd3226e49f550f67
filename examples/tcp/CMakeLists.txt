find_package(Boost 1.74 REQUIRED)
find_package(Threads REQUIRED)

add_library(tcp MODULE connection.cc job.cc messtcp.cc rendezvous.cc)
target_link_libraries(tcp PRIVATE scmsg::scmsg Boost::headers Threads::Threads)
configure_file(tcp.in tcp.in COPYONLY)
