load("//build:defs.bzl", "gasket_binary")
load("//runtime/topology:install.bzl", "STAGED_MAPPERS")

gasket_binary(
    name = "mapping_bench",
    testonly = True,
    srcs = ["mapping_bench.cc"],
    data = STAGED_MAPPERS,
    deps = [
        "//runtime/config",
        "//runtime/topology",
        "//runtime/topology:sample_problems",
    ],
)
