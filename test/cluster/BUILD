load("//build:defs.bzl", "gasket_binary", "gasket_library")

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
