load("//build:defs.bzl", "gasket_binary")

gasket_binary(
    name = "scenario",
    testonly = True,
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    copts = ["-O0", "-U_FORTIFY_SOURCE"],
    visibility = ["//test/failure:__pkg__"],
    deps = [
        "//:gaspi",
        "//runtime/base",
        "//test/conformance/harness",
        "//test/failure:stage",
        "//test/support",
    ],
)
