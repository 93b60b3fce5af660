load("//build:defs.bzl", "WARNINGS", "gasket_binary", "gasket_library")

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

_COPTS = WARNINGS + [
    "-fvisibility=hidden",
    "-fno-plt",
]

_LINKOPTS = [
    "-pthread",
    "-Wl,--version-script=$(location exports.lds)",
    "-Wl,-z,defs",
    "-Wl,-z,nodelete",
]

# It links no GASPI library: the twins are looked up when they are first called.
cc_binary(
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
    copts = _COPTS,
    linkopts = _LINKOPTS + [
        "-ldl",
        "-Wl,-soname,libgaspi_trace.so",
        "-Wl,-Bsymbolic-functions",
    ],
    linkshared = True,
    visibility = ["//:__pkg__"],
    deps = [
        "exports.lds",
        ":writer",
        "//api:headers",
    ],
)

cc_binary(
    name = "libgaspi_trace_mpiio.so",
    srcs = [
        "mpi_io.cc",
        ":libgaspi_trace.so",
    ],
    copts = _COPTS,
    linkopts = _LINKOPTS + [
        "-Wl,-soname,libgaspi_trace_mpiio.so",
        "-Wl,-rpath,$$ORIGIN",
    ],
    linkshared = True,
    visibility = ["//:__pkg__"],
    deps = [
        "exports.lds",
        ":call",
    ],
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
