load("//build:defs.bzl", "gasket_library")

gasket_library(
    name = "job",
    hdrs = ["job.h"],
    visibility = ["//build:core_users"],
    deps = ["//runtime/base"],
)
