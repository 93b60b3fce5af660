load("@gasket_rules//:defs.bzl", "sh_binary")
load("//build:defs.bzl", "gasket_binary")
load("//layers/armci:defs.bzl", "global_arrays_program", "with_global_arrays")

global_arrays_program(
    name = "timings",
    srcs = ["timings.c"],
)

[gasket_binary(
    name = name,
    srcs = ["round_trip.c"],
    deps = ["@system//:openmpi"],
) for name in with_global_arrays(["round_trip"])]

[sh_binary(
    name = name,
    srcs = ["compare.sh"],
    data = [
        ":round_trip",
        ":timings",
        ":timings_mpi",
    ],
) for name in with_global_arrays(["compare"])]
