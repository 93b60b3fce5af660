load("//build:defs.bzl", "gasket_binary", "gasket_library", "gasket_test")

exports_files(glob(["*.1"]))

# Where ranks run: by a machine file, or in a Slurm allocation.
gasket_library(
    name = "machine_file",
    srcs = [
        "machine_file.cc",
        "placement.cc",
        "slurm.cc",
    ],
    hdrs = [
        "machine_file.h",
        "placement.h",
        "slurm.h",
    ],
    visibility = ["//build:core_users"],
    deps = ["//runtime/hostfile"],
)

[gasket_binary(
    name = name,
    srcs = [
        "command.h",
        name + ".cc",
    ],
    # The option parser runs once, and would take most of the compiler's time.
    copts = [
        "-O0",
        "-U_FORTIFY_SOURCE",
    ],
    visibility = ["//:__pkg__"],
    deps = deps + [
        "//runtime/config",
        "@system//:cli11",
    ],
) for name, deps in {
    "gaspi_cleanup": ["//launcher/job"],
    "gaspi_logger": ["//runtime/print"],
    "gaspi_run": ["//launcher/job"],
}.items()]

# The tests that start processes are in //test/cluster.
gasket_test(
    name = "placement_test",
    size = "small",
    srcs = ["placement_test.cc"],
    deps = [
        ":machine_file",
        "//test/support",
    ],
)
