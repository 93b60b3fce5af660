load("//build:defs.bzl", "gasket_binary", "gasket_library", "gasket_test")
load("//tools/command:defs.bzl", "gasket_command")

exports_files(["gaspi_bench.1"])

gasket_library(
    name = "bench",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "*_test.cc",
            "main.cc",
        ],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//:gaspi",
        "//launcher/io",
        "//runtime/base",
        "@system//:json",
    ],
)

gasket_command(
    name = "gaspi_bench",
    srcs = ["main.cc"],
    deps = [":bench"],
)

gasket_binary(
    name = "short_transfers.so",
    testonly = True,
    srcs = ["short_transfers.c"],
    linkshared = True,
    deps = ["//api:headers"],
)

gasket_test(
    name = "bench_test",
    srcs = ["bench_test.cc"],
    data = [
        ":short_transfers.so",
        "//:prefix/bin/gaspi_bench",
        "//:prefix/bin/gaspi_info",
        "//:prefix/bin/gaspi_run",
    ],
    deps = [
        ":bench",
        "//test/cluster",
        "//test/support",
    ],
)
