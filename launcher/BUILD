load("//build:defs.bzl", "gasket_library", "gasket_test")
load("//tools/command:defs.bzl", "gasket_command")

exports_files(glob(["*.1"]))

# Where ranks run: by a machine file, or in a batch system's allocation.
gasket_library(
    name = "machine_file",
    srcs = [
        "allocation.cc",
        "host_names.cc",
        "hosts.cc",
        "machine_file.cc",
        "placement.cc",
        "slurm.cc",
    ],
    hdrs = [
        "allocation.h",
        "host_names.h",
        "hosts.h",
        "machine_file.h",
        "placement.h",
        "slurm.h",
    ],
    visibility = ["//build:core_users"],
    deps = ["//runtime/hostfile"],
)

gasket_library(
    name = "program_file",
    srcs = ["program_file.cc"],
    hdrs = ["program_file.h"],
    visibility = ["//build:core_users"],
    deps = ["//runtime/hostfile"],
)

gasket_library(
    name = "ssh",
    srcs = ["ssh.cc"],
    hdrs = ["ssh.h"],
    visibility = ["//launcher:__subpackages__"],
    deps = ["//runtime/config"],
)

[gasket_command(
    name = name,
    srcs = [name + ".cc"],
    deps = deps + ["//runtime/config"],
) for name, deps in {
    "gaspi_cleanup": ["//launcher/job"],
    "gaspi_logger": ["//runtime/print"],
    "gaspi_run": [
        "//api:headers",
        "//launcher/job",
    ],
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

gasket_test(
    name = "program_file_test",
    size = "small",
    srcs = ["program_file_test.cc"],
    deps = [
        ":program_file",
        "//test/support",
    ],
)
