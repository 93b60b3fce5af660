load("//build:defs.bzl", "gasket_library", "gasket_plugin")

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
        "stream.h",
    ],
    deps = ["//runtime/base"],
)

[gasket_plugin(
    name = "bootstrap_%s.so" % name,
    srcs = [name + ".cc"],
    deps = [":protocol"],
) for name in [
    "alone",
    "gaspi_run",
]]
