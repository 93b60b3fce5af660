load("@gasket_rules//:defs.bzl", "cc_library", "sh_binary")
load("//build:defs.bzl", "gasket_binary", "if_found")
load(":guest_test.bzl", "guest_test")

exports_files(["as_test"])

# Runs any command in a guest that has a Soft-RoCE adapter. A test names this target in `data` and
# runs test/softroce/softroce COMMAND.
filegroup(
    name = "harness",
    srcs = [
        "as_own_host",
        "build_image",
        "guest_init",
        "guest_main",
        "softroce",
    ],
    visibility = ["//visibility:public"],
)

# For a host that has a real adapter.
sh_binary(
    name = "on_this_host",
    testonly = True,
    srcs = ["suites"],
    data = [
        "as_own_host",
        "//:prefix/bin/gaspi_run",
        "//examples:heat",
        "//test/conformance:suite",
    ],
)

cc_library(
    name = "counters",
    testonly = True,
    hdrs = ["counters.h"],
    visibility = ["//test:__subpackages__"],
    deps = ["//test/conformance/harness"],
)

gasket_binary(
    name = "work_requests",
    testonly = True,
    srcs = [
        "counters.h",
        "work_requests.cc",
    ],
    deps = [
        "//:gaspi",
        "//test/conformance/harness",
    ],
)

[gasket_binary(
    name = name,
    testonly = True,
    srcs = [
        "counters.h",
        "connection_manager.h",
        "scenario.cc",
        "verbs_watch.cc",
        "verbs_watch.h",
    ],
    linkopts = ["-Wl,--export-dynamic-symbol=ibv_*"],
    deps = [
        "//:gaspi",
        "//test/conformance/harness",
        "//test/support",
        "@system//:ibverbs",
    ],
) for name in if_found(["ibverbs"], ["scenario"])]

# Two programs: librdmacm keeps an adapter open for good, and the jobs' tests remove adapters.
[gasket_binary(
    name = name,
    testonly = True,
    srcs = sources,
    data = [
        "as_own_host",
        ":work_requests",
        "//:prefix/bin/gaspi_run",
    ] + if_found(
        ["ibverbs"],
        [":scenario"],
    ),
    deps = [
        "//runtime/plugin:interface",
        "//test/support",
        "@system//:gtest",
    ],
) for name, sources in {
    "jobs": ["jobs_test.cc"],
    "plugins": [
        "connection_manager.h",
        "node.cc",
        "node.h",
        "plugins_test.cc",
    ],
}.items()]

[guest_test(
    name = program + "_test",
    program = "//test/softroce:" + program,
) for program in [
    "jobs",
    "plugins",
]]

guest_test(
    name = "conformance_test",
    environment = {
        "GASKET_TEST_SCALE": "0.02",
        # libfabric sizes a completion queue by this, and its default is more than Soft-RoCE allows.
        "FI_UNIVERSE_SIZE": "16",
    },
    processors = 2,
    program = "//test/softroce:on_this_host",
)

[guest_test(
    name = "failure_%s_test" % transport,
    environment = {
        "GASKET_TEST_SCALE": "0.02",
        "GASPI_TRANSPORT": transport,
    },
    program = "//test/failure:suite",
) for transport in [
    "verbs",
    "roce",
]]
