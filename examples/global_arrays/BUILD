load("//layers/armci:defs.bzl", "global_arrays_program")

global_arrays_program(
    name = "multiply",
    srcs = ["multiply.c"],
    visibility = ["//visibility:public"],
)
