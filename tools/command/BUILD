load("//build:defs.bzl", "gasket_library")
load(":defs.bzl", "UNOPTIMISED")

gasket_library(
    name = "command",
    srcs = ["command.cc"],
    hdrs = ["command.h"],
    copts = UNOPTIMISED,
    visibility = [
        "//launcher:__pkg__",
        "//tools:__subpackages__",
    ],
    deps = ["@system//:cli11"],
)
