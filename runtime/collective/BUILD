load("//build:defs.bzl", "gasket_library")

gasket_library(
    name = "collective",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    copts = ["-fopenmp-simd"],
    visibility = ["//build:core_users"],
    deps = [
        "//runtime/queue",
    ],
)
