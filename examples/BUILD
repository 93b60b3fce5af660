load("@gasket_rules//:defs.bzl", "sh_test")
load("//build:defs.bzl", "gasket_binary")
load("//test/conformance:transports.bzl", "MAIN_TRANSPORTS")

package(default_visibility = ["//visibility:public"])

exports_files(["example.h"])

EXAMPLES = [
    "checkpoint",
    "heat",
    "hello",
    "ring",
]

[gasket_binary(
    name = example,
    srcs = [
        example + ".c",
        "example.h",
    ],
    deps = ["//:gaspi"],
) for example in EXAMPLES]

gasket_binary(
    name = "examples_test",
    testonly = True,
    srcs = ["examples_test.cc"],
    data = EXAMPLES + ["//:prefix/bin/gaspi_run"],
    deps = [
        "//test/support",
        "@system//:gtest",
    ],
)

[sh_test(
    name = transport + "_test",
    srcs = [":examples_test"],
    env = environment,
) for transport, environment in MAIN_TRANSPORTS]
