load("@gasket_rules//:defs.bzl", "sh_binary")
load("//build:defs.bzl", "gasket_binary", "gasket_library", "gasket_shared_library")

gasket_library(
    name = "format",
    hdrs = ["format.h"],
    visibility = ["//tools/trace:__pkg__"],
)

gasket_library(
    name = "call",
    hdrs = [
        "call.h",
        "item.h",
    ],
    deps = [":format"],
)

gasket_library(
    name = "writer",
    srcs = [
        "notes.cc",
        "thread_log.cc",
        "trace_file.cc",
    ],
    hdrs = [
        "notes.h",
        "run_table.h",
        "thread_log.h",
        "trace_file.h",
    ],
    visibility = ["//tools/trace:__pkg__"],
    deps = [
        ":call",
        "//runtime/base",
    ],
)

# It links no GASPI library: the twins are looked up when they are first called.
gasket_shared_library(
    name = "libgaspi_trace.so",
    srcs = [
        "call.cc",
        "environment.cc",
        "environment.h",
        "find_function.cc",
        "gaspi_call.h",
        "gaspi_collectives.cc",
        "gaspi_control.cc",
        "gaspi_transfers.cc",
        "recorder.cc",
        "recorder.h",
    ],
    exports = "exports.lds",
    linkopts = [
        "-Wl,-z,nodelete",
        "-Wl,-soname,libgaspi_trace.so",
        "-Wl,-Bsymbolic-functions",
    ],
    visibility = ["//:__pkg__"],
    deps = [
        ":writer",
        "//api:headers",
    ],
)

gasket_shared_library(
    name = "libgaspi_trace_mpiio.so",
    srcs = [
        "mpi_io.cc",
        ":libgaspi_trace.so",
    ],
    exports = "exports.lds",
    linkopts = [
        "-Wl,-z,nodelete",
        "-Wl,-soname,libgaspi_trace_mpiio.so",
        "-Wl,-rpath,$$ORIGIN",
    ],
    visibility = ["//:__pkg__"],
    deps = [":call"],
)

gasket_binary(
    name = "call_benchmark",
    srcs = ["call_benchmark.cc"],
    deps = ["//:gaspi"],
)

sh_binary(
    name = "benchmark",
    srcs = ["benchmark.sh"],
    data = [
        ":call_benchmark",
        "//:prefix/bin/gaspi_run",
        "//:prefix/bin/gaspi_trace",
        "//:prefix/lib64/libgaspi_trace.so",
        "//:prefix/lib64/libgaspi_trace_mpiio.so",
        "//examples:heat",
    ],
)
