load("//build:defs.bzl", "gasket_plugin", "if_found")

[gasket_plugin(
    name = name,
    srcs = [
        "managed_connector.cc",
        "managed_connector.h",
        "roce.cc",
    ],
    visibility = ["//:__pkg__"],
    deps = [
        "//transports/rc",
        "@system//:rdmacm",
    ],
) for name in if_found(["ibverbs", "rdmacm"], ["transport_roce.so"])]
