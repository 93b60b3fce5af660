load("//build:defs.bzl", "gasket_plugin", "gasket_test", "if_found")

# It takes only libfabric's headers, and loads the library itself: see library.cc.
[gasket_plugin(
    name = name,
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["*test*"],
    ),
    visibility = ["//:__pkg__"],
    deps = ["@system//:fabric"],
) for name in if_found(["fabric"], ["transport_ofi.so"])]

[gasket_test(
    name = name,
    size = "medium",
    srcs = [
        "adapter_rules_test.cc",
        "connections_test.cc",
        "data_path_test.cc",
        "failures_test.cc",
        "ofi_test.cc",
        "stream.h",
        "test_job.h",
        "test_rank.h",
        "traits.cc",
        "traits.h",
    ],
    data = ["//:prefix/lib64/gasket/transport_ofi.so"],
    deps = [
        "//runtime/plugin:interface",
        "//test/support",
        "@system//:fabric",
    ],
) for name in if_found(["fabric"], ["ofi_test"])]
