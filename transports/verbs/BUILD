load("//build:defs.bzl", "gasket_plugin", "if_found")

[gasket_plugin(
    name = name,
    srcs = ["verbs.cc"],
    visibility = ["//:__pkg__"],
    deps = ["//transports/rc"],
) for name in if_found(["ibverbs"], ["transport_verbs.so"])]
