load("//build:defs.bzl", "gasket_library")

exports_files(glob(["*.h"]))

# All that a plugin sees of Gasket.
gasket_library(
    name = "interface",
    hdrs = [
        "bootstrap.h",
        "component.h",
        "transport.h",
    ],
    visibility = ["//visibility:public"],
    deps = ["//runtime/base"],
)

gasket_library(
    name = "loader",
    srcs = [
        "loader.cc",
        "location.cc",
    ],
    hdrs = [
        "loader.h",
        "location.h",
    ],
    linkopts = ["-ldl"],
    visibility = ["//build:core_users"],
    deps = [":interface"],
)
