load("//build:defs.bzl", "gasket_plugin")

gasket_plugin(
    name = "transport_shm.so",
    srcs = [
        "cross_memory.cc",
        "cross_memory.h",
        "ring.cc",
        "ring.h",
        "shm.cc",
    ],
    visibility = ["//:__pkg__"],
)
