load("//build:defs.bzl", "gasket_library", "gasket_plugin", "gasket_test")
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

gasket_library(
    name = "topology",
    srcs = [
        "lattice_reader.cc",
        "mapping.cc",
        "name_pattern.cc",
        "name_pattern.h",
        "network_reader.h",
        "switch_reader.cc",
        "topology_file.cc",
    ],
    hdrs = [
        "mapping.h",
        "topology_file.h",
    ],
    deps = [
        ":model",
        "//runtime/bootstrap:protocol",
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
        ":sample_problems",
        ":topology",
        "//runtime/config",
        "//test/support",
    ],
)
