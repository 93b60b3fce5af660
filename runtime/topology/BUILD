load("//build:defs.bzl", "gasket_binary", "gasket_library", "gasket_plugin", "gasket_test")
load(":install.bzl", "STAGED_MAPPERS")

package(default_visibility = ["//build:core_users"])

# Grids and costs, which the mappers link too.
gasket_library(
    name = "model",
    srcs = [
        "cost.cc",
        "grid.cc",
    ],
    hdrs = [
        "cost.h",
        "grid.h",
    ],
    deps = ["//runtime/plugin:interface"],
)

# What libGPI2 links: the grids of a running job.
gasket_library(
    name = "topology",
    srcs = [
        "cart.cc",
        "creation.cc",
    ],
    hdrs = [
        "cart.h",
        "creation.h",
    ],
    deps = [
        ":mapping",
        "//runtime/collective",
    ],
)

gasket_library(
    name = "mapping",
    srcs = [
        "lattice_reader.cc",
        "mapping.cc",
        "name_pattern.cc",
        "name_pattern.h",
        "network_reader.h",
        "switch_reader.cc",
        "table_columns.cc",
        "table_columns.h",
        "topology_file.cc",
    ],
    hdrs = [
        "mapping.h",
        "topology_file.h",
    ],
    deps = [
        ":model",
        "//runtime/hostfile",
        "//runtime/plugin:loader",
    ],
)

gasket_library(
    name = "sample_problems",
    testonly = True,
    srcs = ["sample_problems.cc"],
    hdrs = ["sample_problems.h"],
    deps = [":model"],
)

gasket_plugin(
    name = "mapper_faulty.so",
    testonly = True,
    srcs = ["faulty_mapper.cc"],
)

gasket_test(
    name = "topology_test",
    size = "small",
    srcs = [
        "mapping_test.cc",
        "topology_file_test.cc",
    ],
    data = STAGED_MAPPERS + [":mapper_faulty.so"],
    deps = [
        ":mapping",
        ":sample_problems",
        "//runtime/config",
        "//test/support",
    ],
)

gasket_binary(
    name = "cart_job",
    testonly = True,
    srcs = ["cart_job.cc"],
    deps = ["//:gaspi"],
)

gasket_test(
    name = "cart_test",
    srcs = ["cart_test.cc"],
    data = [
        ":cart_job",
        "//:prefix/bin/gaspi_info",
        "//:prefix/bin/gaspi_run",
    ],
    deps = [
        "//api:headers",
        "//test/cluster",
    ],
)
