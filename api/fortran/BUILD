load("//build:fortran.bzl", "fortran_module")

package(default_visibility = ["//visibility:public"])

exports_files(glob(["*.f90"]))

fortran_module(
    name = "gaspi_types.mod",
    src = "GASPI_types.f90",
    modules = [],
)

fortran_module(
    name = "gaspi.mod",
    src = "GASPI.f90",
    modules = ["gaspi_types.mod"],
)

fortran_module(
    name = "gaspi_ext.mod",
    src = "GASPI_Ext.f90",
    modules = ["gaspi_types.mod"],
)

fortran_module(
    name = "gaspix.mod",
    src = "GASPIX.f90",
    modules = ["gaspi_types.mod"],
)
