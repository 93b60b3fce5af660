load("//build:defs.bzl", "gasket_binary", "gasket_test")
load("//layers/armci:defs.bzl", "global_arrays_program", "with_global_arrays")

global_arrays_program(
    name = "arrays",
    srcs = [
        "arrays.c",
        "check.h",
    ],
)

[gasket_binary(
    name = name,
    srcs = [
        "calls.c",
        "check.h",
    ],
    deps = ["//layers/armci"],
) for name in with_global_arrays(["calls"])]

[gasket_test(
    name = name,
    timeout = "long",  # four jobs in the emulated guest
    srcs = ["armci_test.cc"],
    data = [
        ":arrays",
        ":arrays_mpi",
        ":calls",
        "//examples/global_arrays:multiply",
        "//test/softroce:harness",
    ],
    visibility = ["//test/sanitizers:__pkg__"],
    deps = [
        "//runtime/base",
        "//test/cluster",
    ],
) for name in with_global_arrays(["armci_test"])]
