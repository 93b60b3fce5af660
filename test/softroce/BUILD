load("//build:defs.bzl", "WARNINGS", "if_found")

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

[cc_binary(
    name = name,
    testonly = True,
    srcs = [
        "node.cc",
        "node.h",
        "plugins_test.cc",
    ],
    copts = WARNINGS,
    linkopts = ["-lgmock_main"],
    deps = [
        "//runtime/plugin:interface",
        "//test/support",
        "@system//:gtest",
    ],
) for name in if_found(["ibverbs", "rdmacm"], ["plugins"])]

[sh_test(
    name = name,
    srcs = ["softroce"],
    args = ["$(rootpath :plugins)"],
    data = [
        ":harness",
        ":plugins",
        "//:prefix/lib64/gasket/transport_roce.so",
        "//:prefix/lib64/gasket/transport_verbs.so",
    ],
) for name in if_found(["ibverbs", "rdmacm"], ["plugins_test"])]
