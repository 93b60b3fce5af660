load("//build:defs.bzl", "gasket_binary", "gasket_library", "gasket_test")

# Each parser's libFuzzer entry point, and what it needs.
_PARSERS = {
    "allocation": ["//launcher:machine_file"],
    "launcher_link": ["//launcher/job"],
    "logger_datagram": ["//runtime/print"],
    "machine_file": ["//launcher:machine_file"],
    "messages": ["//runtime"],
    "pmi": [
        ":pmi_plugin",
        "//runtime/config",
    ],
    "program_file": ["//launcher:program_file"],
    "settings": ["//runtime/config"],
    "topology_file": ["//runtime/topology:mapping"],
    "trace": ["//tools/trace:reader"],
}

gasket_library(
    name = "pmi_plugin",
    textual_hdrs = ["//runtime/bootstrap:pmi.cc"],
    deps = [
        "//runtime/bootstrap:protocol",
        "//runtime/bootstrap:vigil",
    ],
)

[
    [
        gasket_library(
            name = parser,
            srcs = [
                "input.h",
                "placement.h",
                parser + "/entry.cc",
            ],
            deps = libraries,
            alwayslink = True,
        ),
        # `run` builds this with clang.
        gasket_binary(
            name = parser + "_fuzzer",
            linkopts = ["-fsanitize=fuzzer"],
            tags = ["manual"],
            deps = [parser],
        ),
        gasket_test(
            name = parser + "_seeds_test",
            size = "small",
            args = ["test/fuzz/%s/seeds" % parser],
            data = glob([parser + "/seeds/*"]),
            deps = [
                parser,
                ":replay",
            ],
        ),
    ]
    for parser, libraries in _PARSERS.items()
]

gasket_library(
    name = "replay",
    testonly = True,
    srcs = [
        "input.h",
        "replay.cc",
    ],
    deps = ["//test/support"],
)
