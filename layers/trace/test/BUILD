load("//build:defs.bzl", "gasket_binary", "gasket_library", "gasket_test", "if_found")

package(default_testonly = True)

_TRACER = "//:prefix/lib64/libgaspi_trace.so"

_IO_TRACER = "//:prefix/lib64/libgaspi_trace_mpiio.so"

gasket_library(
    name = "scenarios",
    srcs = ["workload.cc"],
    deps = ["//api:headers"],
    alwayslink = True,
)

[gasket_binary(
    name = name,
    srcs = libraries,
    linkopts = ["-rdynamic"],
    deps = [
        ":scenarios",
        "//:gaspi",
    ],
) for name, libraries in [
    ("workload", []),
    ("linked_workload", [_TRACER]),
]]

gasket_binary(
    name = "late_loader",
    srcs = ["late_loader.cc"],
    deps = ["//api:headers"],
)

_MPIS = if_found(["openmpi"], ["openmpi"]) + if_found(["mpich"], ["mpich"])

[gasket_binary(
    name = mpi + "_workload",
    srcs = ["mpi_workload.c"],
    deps = ["@system//:" + mpi],
) for mpi in _MPIS]

_MIXED = if_found(["openmpi"], ["mixed_workload"])

[gasket_binary(
    name = name,
    srcs = [
        "mpi_workload.c",
        _IO_TRACER,
        _TRACER,
    ],
    local_defines = ["WITH_GASPI"],
    deps = [
        "//:gaspi",
        "@system//:openmpi",
    ],
) for name in _MIXED]

gasket_test(
    name = "recording_test",
    srcs = ["recording_test.cc"],
    data = [
        _IO_TRACER,
        _TRACER,
        ":late_loader",
        ":linked_workload",
        ":workload",
        "//:prefix/bin/gaspi_run",
        "//:prefix/bin/gaspi_trace",
        "//:prefix/lib64/libGPI2.so.0",
    ] + [mpi + "_workload" for mpi in _MPIS] + _MIXED,
    visibility = ["//test/sanitizers:__pkg__"],
    deps = [
        "//test/support",
        "//tools/trace:reader",
    ],
)
