load("//build:defs.bzl", "gasket_library", "gasket_test")

exports_files(glob(["*.h"]))

# Small tools that know nothing of GASPI. The core, plugins and commands each link their own copy.
gasket_library(
    name = "base",
    srcs = [
        "error.cc",
        "ip_address.cc",
        "mapping.cc",
        "network_interfaces.cc",
        "system.cc",
        "text.cc",
    ],
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "@system//:fmt",
        "@system//:runtime",
        "@system//:spdlog",
    ],
)

gasket_test(
    name = "network_interfaces_test",
    size = "small",
    srcs = ["network_interfaces_test.cc"],
    deps = [":base"],
)
