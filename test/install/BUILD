load("//build:defs.bzl", "gasket_library", "gasket_test")

# The test builds these against the installed tree. As a target they are linted too.
_SOURCES = [
    "outside_plugin.cc",
    "own_spdlog.cc",
    "profiled.c",
]

gasket_library(
    name = "user_code",
    testonly = True,
    srcs = _SOURCES,
    tags = ["manual"],
    deps = [
        "//api:headers",
        "//runtime/plugin:interface",
    ],
)

gasket_test(
    name = "install_test",
    srcs = ["install_test.cc"],
    data = _SOURCES + [
        "CMakeLists.txt",
        "//:install.sh",
        "//:tree",
        "//docs:getting-started.md",
        "//packaging:scripts",
    ],
    deps = ["//test/support"],
)
