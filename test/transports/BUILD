load("//build:defs.bzl", "gasket_plugin", "gasket_test")

gasket_plugin(
    name = "transport_laggard.so",
    testonly = True,
    srcs = ["laggard.cc"],
    deps = ["//examples/transport:relay"],
)

gasket_plugin(
    name = "transport_lossy.so",
    testonly = True,
    srcs = ["lossy.cc"],
    visibility = ["//test/failure:__pkg__"],
    deps = ["//examples/transport:relay"],
)

gasket_test(
    name = "plugins_test",
    srcs = ["plugins_test.cc"],
    data = [
        ":transport_laggard.so",
        "//:tree",
        "//examples/transport:relay.cc",
        "//examples/transport:relay.h",
        "//test/conformance:suite",
    ],
    deps = ["//test/support"],
)
