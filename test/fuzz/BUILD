load("//build:defs.bzl", "gasket_binary", "gasket_library", "gasket_test")

# Each parser's libFuzzer entry point, and what it needs.
_PARSERS = {
    "machine_file": "//launcher:machine_file",
    "messages": "//runtime",
    "settings": "//runtime/config",
    "topology_file": "//runtime/topology:mapping",
}

[
    [
        gasket_library(
            name = parser,
            srcs = [
                "input.h",
                parser + "/entry.cc",
            ],
            deps = [library],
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
            own_main = True,
            deps = [
                parser,
                ":replay",
            ],
        ),
    ]
    for parser, library in _PARSERS.items()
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
