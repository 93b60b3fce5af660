load("@gasket_rules//:defs.bzl", "cc_library")
load("//build:defs.bzl", "gasket_shared_library", "if_found")

exports_files(glob(["include/*.h"]))

[gasket_shared_library(
    name = name,
    srcs = glob([
        "*.cc",
        "*.h",
        "include/*.h",
    ]),
    # Accumulates are vectorised, and round alike on every processor.
    copts = [
        "-O3",
        "-ffp-contract=off",
    ],
    exports = "exports.lds",
    linkopts = [
        "-Wl,-rpath,$$ORIGIN",
        "-Wl,-soname," + name,
    ],
    local_defines = ["OMPI_SKIP_MPICXX"],
    visibility = ["//:__pkg__"],
    deps = [
        "//:gaspi",
        "//api:layer_calls",
        "//runtime/base",
        "//runtime/sync:remote_order",
        "@system//:openmpi",
    ],
) for name in if_found(["openmpi"], ["libarmci-gaspi.so.0"])]

# What an ARMCI program links.
[cc_library(
    name = name,
    srcs = ["//:prefix/lib64/libarmci-gaspi.so.0"],
    visibility = ["//visibility:public"],
    deps = [
        "//:gaspi",
        "@system//:openmpi",
    ],
) for name in if_found(["openmpi"], ["armci"])]
