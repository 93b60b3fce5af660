load("//build:defs.bzl", "gasket_binary", "gasket_library", "gasket_test", "if_found")

package(default_testonly = True)

gasket_library(
    name = "cluster",
    srcs = ["cluster.cc"],
    hdrs = ["cluster.h"],
    visibility = ["//visibility:public"],
    deps = ["//test/support"],
)

gasket_binary(
    name = "on_hosts",
    srcs = ["on_hosts.cc"],
    visibility = ["//visibility:public"],
    deps = [":cluster"],
)

gasket_library(
    name = "jobs",
    srcs = ["jobs.cc"],
    hdrs = ["jobs.h"],
    data = ["//:prefix/bin/gaspi_run"],
    deps = [
        ":cluster",
        "//launcher/io",
        "@system//:gtest",
    ],
)

gasket_test(
    name = "launcher_test",
    srcs = ["launcher_test.cc"],
    deps = [":jobs"],
)

gasket_test(
    name = "ssh_test",
    srcs = ["ssh_test.cc"],
    data = ["//:prefix/bin/gaspi_cleanup"],
    deps = [":jobs"],
)

gasket_binary(
    name = "probe",
    srcs = ["probe.cc"],
    deps = [
        "//:gaspi",
        "//runtime/base",
    ],
)

MPIS = if_found(["mpich"], ["mpich"]) + if_found(["openmpi"], ["openmpi"])

[gasket_binary(
    name = "mixed_" + mpi,
    srcs = ["mixed.c"],
    deps = [
        "//:gaspi",
        "@system//:" + mpi,
    ],
) for mpi in MPIS]

gasket_test(
    name = "local_job_test",
    srcs = ["local_job_test.cc"],
    data = [":probe"],
    deps = [":jobs"],
)

gasket_test(
    name = "hosts_test",
    size = "large",
    srcs = ["hosts_test.cc"],
    data = [
        ":probe",
        "//:prefix/bin/gaspi_logger",
        "//examples:heat",
        "//test/conformance:suite",
    ],
    deps = [
        ":jobs",
        "//runtime/control",
    ],
)

gasket_test(
    name = "other_launchers_test",
    srcs = ["other_launchers_test.cc"],
    data = [
        ":ending_probe",
        ":probe",
        "//examples:heat",
    ] + [":mixed_" + mpi for mpi in MPIS],
    deps = [":slurm_daemons"],
)

gasket_binary(
    name = "ending_probe",
    srcs = ["ending_probe.cc"],
    local_defines = ["READS_STATES"],
    deps = ["//:gaspi"],
)

gasket_binary(
    name = "ending_probe_without_states",
    srcs = ["ending_probe.cc"],
    deps = ["//:gaspi"],
)

gasket_binary(
    name = "signal_probe",
    srcs = ["signal_probe.c"],
    deps = ["//:gaspi"],
)

gasket_library(
    name = "job_on_hosts",
    hdrs = ["job_on_hosts.h"],
    data = [
        ":ending_probe",
        ":ending_probe_without_states",
        ":signal_probe",
    ],
    deps = [":jobs"],
)

gasket_library(
    name = "slurm_daemons",
    srcs = ["slurm_daemons.cc"],
    hdrs = ["slurm_daemons.h"],
    deps = [":jobs"],
)

[gasket_test(
    name = name,
    srcs = [name + ".cc"],
    deps = [":job_on_hosts"],
) for name in [
    "ending_test",
    "interruption_test",
    "signal_test",
    "stdin_test",
]]

gasket_test(
    name = "slurm_job_test",
    srcs = ["slurm_job_test.cc"],
    deps = [
        ":job_on_hosts",
        ":slurm_daemons",
    ],
)
