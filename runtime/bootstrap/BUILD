load("//build:defs.bzl", "gasket_library", "gasket_plugin")
load(":install.bzl", "BOOTSTRAPS")

package(default_visibility = [
    "//:__pkg__",
    "//build:core_users",
])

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
        "agent_address.h",
        "environment.h",
        "frame.h",
        "running_mpi.h",
        "stream.h",
    ],
    linkopts = ["-ldl"],
    deps = ["//runtime/base"],
)

[gasket_plugin(
    name = "bootstrap_%s.so" % name,
    srcs = [name + ".cc"],
    deps = [":protocol"] + (["@system//:pmix"] if name == "pmix" else []),
) for name in BOOTSTRAPS]
