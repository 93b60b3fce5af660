load("//build:defs.bzl", "gasket_library", "gasket_plugin")

package(default_visibility = ["//test:__subpackages__"])

exports_files(glob(["relay.*"]))

gasket_library(
    name = "relay",
    hdrs = ["relay.h"],
    deps = ["//runtime/plugin:interface"],
)

gasket_plugin(
    name = "transport_relay.so",
    srcs = ["relay.cc"],
    deps = [":relay"],
)
