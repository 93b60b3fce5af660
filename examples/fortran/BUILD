load("//build:fortran.bzl", "fortran_program")

fortran_program(
    name = "ring",
    src = "ring.f90",
    visibility = ["//test/programs:__pkg__"],
)
