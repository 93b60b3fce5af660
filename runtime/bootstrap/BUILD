load("//build:defs.bzl", "gasket_library", "gasket_plugin")
load(":install.bzl", "BOOTSTRAPS")

package(default_visibility = [
    "//:__pkg__",
    "//build:core_users",
])

exports_files(["pmi.cc"])

gasket_library(
    name = "bootstrap",
    srcs = ["select.cc"],
    hdrs = ["select.h"],
    deps = [
        ":protocol",
        "//runtime/plugin:loader",
    ],
)

# Shared by the plugins and gaspi_run.
gasket_library(
    name = "protocol",
    srcs = ["frame.cc"],
    hdrs = [
        "environment.h",
        "frame.h",
        "running_mpi.h",
        "stream.h",
    ],
    deps = ["//runtime/base"],
)

# For the plugins of other launchers than gaspi_run.
gasket_library(
    name = "vigil",
    srcs = [
        "siblings.cc",
        "vigil.cc",
    ],
    hdrs = [
        "siblings.h",
        "vigil.h",
    ],
    deps = ["//runtime/plugin:interface"],
)

[gasket_plugin(
    name = "bootstrap_%s.so" % name,
    srcs = [name + ".cc"] + glob(
        [name + "_*"],
        allow_empty = True,
    ),
    deps = [":protocol"] + {
        "pmi": [":vigil"],
        "pmix": [
            ":vigil",
            "@system//:pmix",
        ],
    }.get(name, []),
) for name in BOOTSTRAPS]
