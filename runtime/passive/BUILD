load("//build:defs.bzl", "gasket_library")

gasket_library(
    name = "passive",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//build:core_users"],
    deps = [
        "//runtime/queue",
    ],
)
