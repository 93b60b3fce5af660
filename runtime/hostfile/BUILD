load("//build:defs.bzl", "gasket_library")

# What the files that name hosts have in common: typed lines, and Slurm's host lists.
gasket_library(
    name = "hostfile",
    srcs = [
        "host_list.cc",
        "line_reader.cc",
    ],
    hdrs = glob(["*.h"]),
    visibility = ["//build:core_users"],
    deps = [
        "//runtime/base",
        "@system//:iconv",
    ],
)
