load("//build:defs.bzl", "gasket_binary", "gasket_library", "gasket_test", "if_found")
load("//tools/command:defs.bzl", "gasket_command")

exports_files(["gaspi_trace.1"])

genrule(
    name = "page",
    srcs = ["page.html"],
    outs = ["page.inc"],
    cmd = """(printf 'R"page('; cat $<; printf ')page"') > $@""",
)

_OTF2 = [
    "otf2_definitions.cc",
    "otf2_format.cc",
]

gasket_library(
    name = "reader",
    srcs = glob(
        ["*.cc"],
        exclude = _OTF2 + [
            "main.cc",
            "*_test.cc",
        ],
    ) + if_found(["otf2"], _OTF2),
    hdrs = glob(["*.h"]),
    defines = if_found(["otf2"], ["GASKET_HAS_OTF2"]),
    textual_hdrs = ["page.inc"],
    visibility = [
        "//layers/trace:__subpackages__",
        "//test/fuzz:__pkg__",
    ],
    deps = [
        "//layers/trace:format",
        "//runtime/base",
        "@system//:json",
    ] + if_found(["otf2"], ["@system//:otf2"]),
)

gasket_command(
    name = "gaspi_trace",
    srcs = ["main.cc"],
    deps = [
        ":reader",
        "//api:headers",
    ],
)

gasket_test(
    name = "reader_test",
    srcs = ["reader_test.cc"],
    data = glob(["testdata/**"]) + ["//:prefix/bin/gaspi_trace"],
    deps = [
        ":reader",
        "//layers/trace:writer",
        "//test/support",
        "@system//:json",
    ],
)
