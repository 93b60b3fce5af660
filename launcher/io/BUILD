load("//build:defs.bzl", "gasket_library")

# Descriptors, timers and child processes, for a single-threaded program.
gasket_library(
    name = "io",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//launcher:__subpackages__",
        "//test/cluster:__pkg__",
        "//tools/bench:__pkg__",
    ],
    deps = ["//runtime/bootstrap:protocol"],
)
