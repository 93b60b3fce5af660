load("//build:defs.bzl", "gasket_binary", "gasket_test", "if_found")
load("//build:fortran.bzl", "fortran_program")

gasket_binary(
    name = "habits",
    testonly = True,
    srcs = ["habits.cc"],
    deps = ["//:gaspi"],
)

gasket_test(
    name = "cpp_interface",
    srcs = ["cpp_interface_test.cc"],
    deps = ["//:gaspi"],
)

fortran_program(
    name = "fortran_calls",
    testonly = True,
    src = "fortran_calls.f90",
    modules = ["checks.inc"],
)

fortran_program(
    name = "fortran_extensions",
    testonly = True,
    src = "fortran_extensions.f90",
    modules = [
        "checks.inc",
        "//api/fortran:gaspix.mod",
    ],
)

gasket_test(
    name = "programs_test",
    srcs = ["programs_test.cc"],
    data = [
        ":cpp_interface",
        ":habits",
        "//:plugins",
        "//:prefix/bin/gaspi_run",
        "//:prefix/lib64/libGPI2.so",
        "//examples/cpp:transpose",
    ] + if_found(
        ["gfortran"],
        [
            ":fortran_calls",
            ":fortran_extensions",
            "//examples/fortran:ring",
        ],
    ),
    deps = ["//test/support"],
)
