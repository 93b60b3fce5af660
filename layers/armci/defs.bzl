"""Builds one Global Arrays program for two ARMCIs."""

load("//build:defs.bzl", "gasket_binary", "if_found")

_NUMERICS = ["-lscalapack-openmpi", "-llapack", "-lblas", "-lgfortran", "-lm"]

def with_global_arrays(items):
    return if_found(["ga-openmpi", "openmpi"], items)

def global_arrays_program(name, **arguments):
    """Makes `name` on libarmci-gaspi and `name_mpi` on ARMCI-MPI, if Global Arrays is installed."""
    for suffix, armci, deps in with_global_arrays([
        ("", [], ["//layers/armci"]),
        ("_mpi", ["-larmci-openmpi"], []),
    ]):
        gasket_binary(
            name = name + suffix,
            linkopts = ["-lga-openmpi"] + armci + _NUMERICS,
            deps = deps + ["@system//:openmpi"],
            **arguments
        )
