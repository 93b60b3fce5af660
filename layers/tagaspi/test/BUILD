load("@system//:found.bzl", "PROGRAMS")
load("//build:defs.bzl", "gasket_binary", "gasket_library", "gasket_test", "if_found")
load("//build:fortran.bzl", "fortran_program")

package(default_testonly = True)

gasket_library(
    name = "scenarios",
    srcs = [
        "ordering.cc",
        "scenario.h",
        "scenarios.cc",
    ],
    hdrs = ["tasks.h"],
    copts = ["-O1"],
    deps = ["//layers/tagaspi"],
)

gasket_binary(
    name = "scenarios_gcc",
    srcs = ["tasks_openmp.c"],
    copts = ["-fopenmp"],
    linkopts = ["-fopenmp"],
    deps = [":scenarios"],
)

[genrule(
    name = name,
    srcs = [
        "tasks.h",
        "tasks_openmp.c",
        "//api:include/GASPI.h",
        "//api:include/GASPI_types.h",
        "//layers/tagaspi:include/TAGASPI.h",
    ],
    outs = ["tasks_llvm.o"],
    cmd = PROGRAMS["libomp"] + " -O1 -fPIC -fopenmp -I. -Iapi/include -Ilayers/tagaspi/include " +
          "-c $(location tasks_openmp.c) -o $@",
) for name in if_found(["libomp"], ["tasks_by_clang"])]

_LLVM = if_found(["libomp"], ["scenarios_llvm"])

[gasket_binary(
    name = name,
    srcs = ["tasks_llvm.o"],
    deps = [
        ":scenarios",
        "@system//:libomp",
    ],
) for name in _LLVM]

gasket_binary(
    name = "scenarios_alpi",
    srcs = ["tasks_alpi.cc"],
    linkopts = ["-rdynamic"],
    deps = [":scenarios"],
)

fortran_program(
    name = "every_call",
    src = "every_call.f90",
    flags = ["-fopenmp"],
    linkopts = ["-fopenmp"],
    modules = ["//layers/tagaspi:tagaspi.mod"],
    deps = ["//layers/tagaspi"],
)

gasket_test(
    name = "tagaspi_test",
    timeout = "long",
    srcs = ["tagaspi_test.cc"],
    data = [
        ":scenarios_alpi",
        ":scenarios_gcc",
        "//:prefix/bin/gaspi_run",
        "//examples/tagaspi:gauss_seidel",
        "//test/softroce:harness",
    ] + _LLVM + if_found(
        ["gfortran"],
        [":every_call"],
    ),
    local_defines = ["TRANSPORTS='\"%s\"'" % ",".join(["shm"] + if_found(["fabric"], ["ofi"]))],
    visibility = ["//test/sanitizers:__pkg__"],
    deps = [
        "//layers/tagaspi:parts",
        "//test/support",
    ],
)
