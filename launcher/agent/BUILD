load("//build:defs.bzl", "gasket_library")

# The part of gaspi_run that runs on every host of a job.
gasket_library(
    name = "agent",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//launcher:__subpackages__",
        "//test/fuzz:__pkg__",
    ],
    deps = [
        "//launcher:machine_file",
        "//launcher:ssh",
        "//launcher/io",
        "//runtime/machine",
        "@system//:hwloc",
    ],
)
