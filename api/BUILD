load("@gasket_rules//:defs.bzl", "cc_library")
load("//build:defs.bzl", "gasket_library")

exports_files(glob(["include/*"]))

filegroup(
    name = "public_headers",
    srcs = glob(["include/*"]),
    visibility = ["//packaging:__pkg__"],
)

cc_library(
    name = "headers",
    hdrs = glob(["include/*"]),
    includes = ["include"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "layer_calls",
    hdrs = ["layer_calls.h"],
    visibility = ["//layers:__subpackages__"],
    deps = [":headers"],
)

# The C entry points. Whoever links them also defines `gasket::kFlavour` (flavour.h).
gasket_library(
    name = "entry_points",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//api:__subpackages__"],
    deps = [
        ":headers",
        "//runtime",
        "//runtime/bootstrap",
        "//runtime/diagnosis",
        "//runtime/print",
        "//runtime/topology",
    ],
    alwayslink = True,
)
