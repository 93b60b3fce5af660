load("@gasket_rules//:defs.bzl", "cc_library")
load("//build:defs.bzl", "gasket_library", "gasket_shared_library")
load("//build:fortran.bzl", "fortran_module")

package(default_visibility = ["//visibility:public"])

exports_files([
    "TAGASPI.f90",
    "include/TAGASPI.h",
])

fortran_module(
    name = "tagaspi.mod",
    src = "TAGASPI.f90",
)

cc_library(
    name = "header",
    hdrs = ["include/TAGASPI.h"],
    includes = ["include"],
    deps = ["//api:headers"],
)

gasket_library(
    name = "parts",
    srcs = glob(
        ["*.cc"],
        exclude = ["api.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//layers/tagaspi:__subpackages__"],
    deps = [
        ":header",
        "//:gaspi",
        "//api:layer_calls",
        "//runtime/base",
        "@system//:hwloc",
    ],
)

gasket_shared_library(
    name = "libtagaspi.so.0",
    srcs = ["api.cc"],
    exports = "exports.lds",
    linkopts = [
        "-Wl,-rpath,$$ORIGIN",
        "-Wl,-soname,libtagaspi.so.0",
        "-Wl,-z,nodelete",
    ],
    visibility = ["//:__pkg__"],
    deps = [":parts"],
)

# What a task-aware program depends on.
cc_library(
    name = "tagaspi",
    srcs = ["//:prefix/lib64/libtagaspi.so.0"],
    deps = [
        ":header",
        "//:gaspi",
    ],
)
