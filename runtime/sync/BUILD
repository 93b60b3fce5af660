load("//build:defs.bzl", "gasket_library", "gasket_test")

gasket_library(
    name = "sync",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//build:core_users"],
    deps = [
        "//runtime/base",
    ],
)

gasket_test(
    name = "thread_slot_test",
    size = "small",
    srcs = ["thread_slot_test.cc"],
    deps = [
        ":sync",
        "//test/support:seccomp",
    ],
)

# For the layers too.
gasket_library(
    name = "remote_order",
    hdrs = ["remote_order.h"],
    visibility = ["//layers:__subpackages__"],
)
