load("//build:defs.bzl", "gasket_library")

gasket_library(
    name = "print",
    srcs = [
        "datagram.cc",
        "printer.cc",
    ],
    hdrs = [
        "datagram.h",
        "printer.h",
    ],
    visibility = ["//build:core_users"],
    deps = [
        "//runtime:job",
        "//runtime/base",
    ],
)
