load("//build:defs.bzl", "gasket_library", "gasket_test")

gasket_library(
    name = "control",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//build:core_users"],
    deps = [
        "//runtime:job",
        "//runtime/progress",
        "@system//:sodium",
    ],
)

gasket_test(
    name = "channel_test",
    size = "small",
    srcs = ["channel_test.cc"],
    deps = [
        ":control",
        "//test/support",
    ],
)
