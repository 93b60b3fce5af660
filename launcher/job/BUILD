load("//build:defs.bzl", "gasket_library")

# The part of gaspi_run that the user starts.
gasket_library(
    name = "job",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//launcher:__subpackages__",
        "//test/fuzz:__pkg__",
    ],
    deps = [
        "//launcher:machine_file",
        "//launcher:program_file",
        "//launcher/agent",
        "//runtime/config",
        "//runtime/plugin:interface",
        "//runtime/plugin:loader",
    ],
)
