load("//build:defs.bzl", "gasket_library", "gasket_test")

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

gasket_test(
    name = "patterns_test",
    size = "small",
    srcs = ["patterns_test.cc"],
    deps = [":collective"],
)
