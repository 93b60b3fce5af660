load("@gasket_rules//:defs.bzl", "sh_binary", "sh_test")
load("//build:defs.bzl", "gasket_binary", "gasket_library", "gasket_test")
load("//test/conformance:transports.bzl", "MAIN_TRANSPORTS")
load("//test/softroce:guest_test.bzl", "guest_test")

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
        "//test/cluster",
        "//test/support",
    ],
)

gasket_library(
    name = "stage",
    hdrs = ["stage.h"],
    visibility = ["//test/failure/ranks:__pkg__"],
    deps = ["//runtime/base"],
)

gasket_library(
    name = "adapter",
    srcs = ["adapter.cc"],
    hdrs = ["adapter.h"],
    visibility = ["//test/conformance:__pkg__"],
    deps = ["//test/support"],
)

# These two start jobs of their own. Run them from the root of their runfiles, as `bazel run` does.
gasket_binary(
    name = "suite",
    srcs = ["suite_test.cc"],
    data = ["//test/transports:transport_lossy.so"],
    visibility = ["//visibility:public"],
    deps = [
        ":job",
        "@system//:gtest",
    ],
)

gasket_test(
    name = "partition_test",
    srcs = ["partition_test.cc"],
    deps = [":job"],
)

gasket_binary(
    name = "campaign",
    srcs = [
        "campaign_test.cc",
        "inventory.cc",
        "inventory.h",
        "trial.cc",
        "trial.h",
    ],
    copts = ["-O0", "-U_FORTIFY_SOURCE"],
    data = ["apart"],
    visibility = ["//visibility:public"],
    deps = [
        ":adapter",
        ":job",
        ":stage",
        "//:gaspi",
        "//test/conformance/harness",
        "@system//:gtest",
    ],
)

gasket_binary(
    name = "sabotaged_soak",
    srcs = ["saboteur.cc"],
    deps = [
        "//:gaspi",
        "//test/conformance:soak_main",
    ],
)

sh_test(
    name = "soak_checks_test",
    srcs = ["soak_checks"],
    data = [
        ":sabotaged_soak",
        "//:prefix/bin/gaspi_run",
    ],
    env = {"GASPI_TRANSPORT": "shm"},
)

[sh_test(
    name = transport + "_test",
    srcs = [":suite"],
    env = environment,
) for transport, environment in MAIN_TRANSPORTS]

[sh_test(
    name = "campaign_%s_test" % transport,
    srcs = ["apart"],
    args = ["$(rootpath :campaign)", "4"],
    data = [":campaign"],
    env = environment,
) for transport, environment in MAIN_TRANSPORTS]

sh_binary(
    name = "short_runs",
    srcs = ["short_runs.sh"],
    data = [
        "soak_checks",
        ":campaign",
        ":sabotaged_soak",
        "//test/conformance:soak",
    ],
)

guest_test(
    name = "guest_test",
    environment = {"GASKET_TEST_SCALE": "0.02"},
    program = "//test/failure:short_runs",
)

sh_binary(
    name = "everywhere",
    srcs = ["everywhere.sh"],
    data = [
        ":campaign",
        "//test/softroce:harness",
    ],
)
