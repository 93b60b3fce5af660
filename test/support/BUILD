load("//build:defs.bzl", "gasket_library")

gasket_library(
    name = "support",
    testonly = True,
    srcs = [
        "files.cc",
        "process.cc",
    ],
    hdrs = [
        "files.h",
        "process.h",
        "sanitizer.h",
    ],
    visibility = ["//visibility:public"],
    deps = ["//runtime/base"],
)

gasket_library(
    name = "seccomp",
    testonly = True,
    hdrs = ["seccomp.h"],
    visibility = ["//visibility:public"],
)
