load("//build:defs.bzl", "gasket_binary")
load("//runtime/topology:install.bzl", "STAGED_MAPPERS")

gasket_binary(
    name = "mapping_bench",
    testonly = True,
    srcs = ["mapping_bench.cc"],
    data = STAGED_MAPPERS,
    deps = [
        "//runtime/config",
        "//runtime/topology:mapping",
        "//runtime/topology:sample_problems",
    ],
)

gasket_binary(
    name = "halo_bench",
    srcs = ["halo_bench.cc"],
    deps = ["//:gaspi"],
)
