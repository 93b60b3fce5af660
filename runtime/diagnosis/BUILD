load("//build:defs.bzl", "gasket_library")

# What a rank tells its user and its launcher of a crash or a hang.
gasket_library(
    name = "diagnosis",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-ldl"],
    visibility = ["//build:core_users"],
    deps = ["//runtime"],
)
