load("//build:defs.bzl", "gasket_library", "gasket_test")

gasket_library(
    name = "job",
    hdrs = ["job.h"],
    visibility = ["//build:core_users"],
    deps = ["//runtime/base"],
)

gasket_library(
    name = "runtime",
    srcs = [
        "census.cc",
        "runtime.cc",
        "startup.cc",
    ],
    hdrs = [
        "census.h",
        "environment.h",
        "runtime.h",
        "startup.h",
    ],
    visibility = ["//build:core_users"],
    deps = [
        "//runtime/collective",
        "//runtime/passive",
    ],
)

gasket_test(
    name = "parts_test",
    size = "small",
    srcs = ["parts_test.cc"],
    deps = [":runtime"],
)
