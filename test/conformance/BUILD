load("//build:defs.bzl", "gasket_binary", "gasket_library")
load(":job_test.bzl", "job_test")
load(":transports.bzl", "ALL_TRANSPORTS", "MAIN_TRANSPORTS")

gasket_binary(
    name = "suite",
    testonly = True,
    srcs = glob(["*_test.cc"]) + ["suite.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//:gaspi",
        "//test/conformance/harness",
        "@system//:gtest",
    ],
)

gasket_library(
    name = "soak_main",
    testonly = True,
    srcs = ["soak.cc"],
    visibility = ["//test/failure:__pkg__"],
    deps = [
        "//api:headers",
        "//runtime/base",
        "//test/conformance/harness",
        "//test/failure:adapter",
        "//test/softroce:counters",
        "//test/support",
    ],
)

gasket_binary(
    name = "soak",
    testonly = True,
    visibility = ["//visibility:public"],
    deps = [
        ":soak_main",
        "//:gaspi",
    ],
)

RANKS = [1, 2, 3, 8]

# For each count of ranks. The slower a provider, the less of the work it gets.
SCALES = {
    "shm": [1, 1, 1, 0.5],
    "ofi": [1, 1, 0.5, 0.2],
    "rxm": [0.2, 0.5, 0.2, 0.1],
    "sockets": [0.2, 0.2, 0.1, 0.02],
}

[job_test(
    name = "%s_%d_test" % (transport, ranks),
    environment = environment,
    program = ":suite",
    ranks = ranks,
    scale = SCALES[transport][index],
) for transport, environment in ALL_TRANSPORTS for index, ranks in enumerate(RANKS)]

# Hosts of three and two ranks.
[job_test(
    name = "mixed_test",
    environment = dict(
        environment,
        GASPI_INTERFACE = "lo",
        GASPI_TRANSPORT = "shm,ofi",
        NEEDS_NAMESPACES = "1",
    ),
    program = ":suite",
    ranks = 5,
    scale = 0.3,
    wrapper = ["//test/conformance/wrappers:on_hosts", "2"],
) for transport, environment in MAIN_TRANSPORTS if transport == "ofi"]

job_test(
    name = "no_cross_memory_test",
    environment = {"GASPI_TRANSPORT": "shm"},
    program = ":suite",
    ranks = 3,
    wrapper = ["//test/conformance/wrappers:deny_cross_memory"],
)

[job_test(
    name = "soak_%s_test" % transport,
    arguments = ["3"],
    environment = environment,
    program = ":soak",
    ranks = 3,
) for transport, environment in MAIN_TRANSPORTS]
