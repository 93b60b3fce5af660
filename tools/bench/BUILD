load("//build:defs.bzl", "gasket_binary", "gasket_library", "gasket_test")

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
        "//runtime/base",
        "@system//:json",
    ],
)

gasket_binary(
    name = "gaspi_bench",
    srcs = ["main.cc"],
    # Parsing options gains nothing from the optimiser, which is slow on CLI11.
    copts = [
        "-O0",
        "-U_FORTIFY_SOURCE",
    ],
    visibility = ["//:__pkg__"],
    deps = [
        ":bench",
        "@system//:cli11",
    ],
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
