load("//build:defs.bzl", "gasket_library")

gasket_library(
    name = "memory",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    copts = ["-fopenmp-simd"],
    visibility = ["//build:core_users"],
    deps = [
        "//runtime/machine",
        "//runtime/route",
    ],
)
