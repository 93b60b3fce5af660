load("@gasket_rules//:defs.bzl", "sh_binary", "sh_test")
load("//build:defs.bzl", "gasket_binary")
load(":quick.bzl", "quick_tests")

# The sanitizers' configurations run every test under this.
sh_binary(
    name = "runner",
    srcs = ["run"],
    data = glob(["*.supp"]),
    visibility = ["//visibility:public"],
)

[config_setting(
    name = sanitizer,
    values = {"linkopt": "-fsanitize=" + sanitizer},
) for sanitizer in [
    "address",
    "thread",
    "undefined",
]]

gasket_binary(
    name = "planted",
    testonly = True,
    srcs = ["planted.cc"],
    tags = ["manual"],
    deps = [
        "//:gaspi",
        "//test/conformance/harness",
    ],
)

sh_test(
    name = "reports_test",
    srcs = ["reports_test.sh"],
    args = select({
        ":address": [
            "overrun=heap-buffer-overflow",
            "leak=detected.memory.leaks",
        ],
        ":thread": ["race=data.race"],
        "//conditions:default": [],
    }) + select({
        ":undefined": ["overflow=signed-integer-overflow"],
        "//conditions:default": [],
    }),
    data = [
        ":planted",
        ":runner",
        "//:prefix/bin/gaspi_run",
    ],
    tags = ["manual"],
)

quick_tests(name = "quick")
