load("//build:defs.bzl", "gasket_library", "gasket_test")

gasket_library(
    name = "progress",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//build:core_users"],
    deps = [
        "//runtime/config",
        "//runtime/sync",
    ],
)

gasket_test(
    name = "progress_test",
    size = "small",
    srcs = ["progress_test.cc"],
    deps = [":progress"],
)
