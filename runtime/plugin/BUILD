load("//build:defs.bzl", "gasket_library", "gasket_plugin", "gasket_test")

exports_files(glob(["*.h"]))

# All that a plugin sees of Gasket.
gasket_library(
    name = "interface",
    hdrs = [
        "bootstrap.h",
        "component.h",
        "mapper.h",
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
    visibility = ["//build:core_users"],
    deps = [":interface"],
)

gasket_plugin(
    name = "fake_transport.so",
    testonly = True,
    srcs = [
        "fake_transport.cc",
        "fake_transport.h",
    ],
    visibility = ["//build:core_users"],
)

gasket_test(
    name = "loader_test",
    size = "small",
    srcs = [
        "fake_transport.h",
        "loader_test.cc",
    ],
    data = [":fake_transport.so"],
    deps = [
        ":loader",
        "//runtime/config",
        "//test/support",
    ],
)
