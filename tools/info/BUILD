load("//build:defs.bzl", "gasket_library", "gasket_test")
load("//runtime/topology:install.bzl", "STAGED_MAPPERS")
load("//tools/command:defs.bzl", "gasket_command")

exports_files(["gaspi_info.1"])

gasket_library(
    name = "report",
    srcs = ["report.cc"],
    hdrs = ["report.h"],
    deps = [
        "//api:headers",
        "//runtime/config",
        "//runtime/plugin:loader",
    ],
)

gasket_command(
    name = "gaspi_info",
    srcs = [
        "main.cc",
        "map_report.cc",
        "map_report.h",
    ],
    deps = [
        ":report",
        "//launcher:machine_file",
        "//runtime/topology:mapping",
    ],
)

gasket_test(
    name = "info_test",
    size = "small",
    srcs = [
        "info_test.cc",
        "map_test.cc",
    ],
    data = [
        "gaspi_info.1",
        "//:prefix/bin/gaspi_info",
        "//docs:settings.md",
        "//runtime/plugin:fake_transport.so",
    ] + STAGED_MAPPERS,
    deps = [
        ":report",
        "//test/support",
    ],
)
