load("//build:defs.bzl", "gasket_library")

gasket_library(
    name = "config",
    srcs = [
        "log.cc",
        "settings.cc",
        "table.cc",
    ],
    hdrs = glob(["*.h"]),
    visibility = ["//build:core_users"],
    deps = ["//runtime/plugin:interface"],
)
