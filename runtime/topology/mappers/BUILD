load("//build:defs.bzl", "gasket_library", "gasket_plugin")
load("//runtime/topology:install.bzl", "MAPPERS")

package(default_visibility = ["//:__pkg__"])

gasket_library(
    name = "constructions",
    srcs = [
        "annealing.cc",
        "folding.cc",
        "geometry.cc",
        "hierarchy.cc",
        "lattice.cc",
        "partitioner.cc",
        "tiling.cc",
    ],
    hdrs = glob(["*.h"]),
    deps = ["//runtime/topology:model"],
)

[
    gasket_plugin(
        name = "mapper_%s.so" % name,
        srcs = [name + ".cc"],
        deps = [":constructions"] + (["@system//:scotch"] if name == "scotch" else []),
    )
    for name in MAPPERS
]
