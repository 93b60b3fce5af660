load("//build:defs.bzl", "gasket_library")

exports_files(glob(["*.h"]))

# Small tools that know nothing of GASPI. The core, plugins and commands each link their own copy.
gasket_library(
    name = "base",
    srcs = [
        "error.cc",
        "mapping.cc",
        "system.cc",
        "text.cc",
    ],
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = ["@system//:spdlog"],
)
