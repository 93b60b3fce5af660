load("//build:defs.bzl", "gasket_binary", "gasket_library")
load("//test/conformance:transports.bzl", "MAIN_TRANSPORTS")

package(default_testonly = True)

gasket_library(
    name = "job",
    srcs = ["job.cc"],
    hdrs = ["job.h"],
    data = [
        "//:prefix/bin/gaspi_run",
        "//test/failure/ranks:scenario",
    ],
    deps = [
        "//runtime/base",
        "//test/support",
    ],
)

# These two start jobs of their own. Run them from the root of their runfiles, as `bazel run` does.
gasket_binary(
    name = "suite",
    srcs = ["suite_test.cc"],
    linkopts = ["-lgmock_main"],
    visibility = ["//visibility:public"],
    deps = [
        ":job",
        "@system//:gtest",
    ],
)

gasket_binary(
    name = "kills",
    srcs = ["kills.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":job",
        "//:gaspi",
        "//test/conformance/harness",
    ],
)

[sh_test(
    name = transport + "_test",
    srcs = [":suite"],
    env = environment,
) for transport, environment in MAIN_TRANSPORTS]

[sh_test(
    name = "kills_%s_test" % transport,
    srcs = [":kills"],
    args = ["10" if transport == "shm" else "4"],
    env = environment,
) for transport, environment in MAIN_TRANSPORTS]
