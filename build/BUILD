load("@gasket_rules//:defs.bzl", "sh_test")

exports_files(["plugin.lds"])

[config_setting(
    name = sources,
    define_values = {"sources": sources},
    visibility = ["//visibility:public"],
) for sources in [
    "joined",
    "separate",
]]

# Who may see the core. Transports, layers and examples may not.
package_group(
    name = "core_users",
    packages = [
        "//api/...",
        "//launcher/...",
        "//runtime/...",
        "//test/cluster/...",
        "//test/fuzz/...",
        "//tools/info/...",
    ],
)

sh_test(
    name = "check_test",
    size = "small",
    srcs = ["check_test.sh"],
    data = [
        "bazel",
        "check",
    ],
)
