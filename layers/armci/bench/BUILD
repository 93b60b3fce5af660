load("//layers/armci:defs.bzl", "global_arrays_program", "with_global_arrays")

global_arrays_program(
    name = "timings",
    srcs = ["timings.c"],
)

[sh_binary(
    name = name,
    srcs = ["compare.sh"],
    data = [
        ":timings",
        ":timings_mpi",
    ],
) for name in with_global_arrays(["compare"])]
