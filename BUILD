load("@gasket_rules//:defs.bzl", "cc_library")
load("//api/lib:install.bzl", API = "INSTALL")
load("//launcher:install.bzl", LAUNCHER = "INSTALL")
load("//layers/armci:install.bzl", ARMCI = "INSTALL")
load("//layers/tagaspi:install.bzl", TAGASPI = "INSTALL")
load("//layers/trace:install.bzl", TRACE = "INSTALL")
load("//runtime/bootstrap:install.bzl", BOOTSTRAP = "INSTALL")
load("//runtime/topology:install.bzl", TOPOLOGY = "INSTALL")
load("//tools/bench:install.bzl", BENCH = "INSTALL")
load("//tools/info:install.bzl", INFO = "INSTALL")
load("//transports/ofi:install.bzl", OFI = "INSTALL")
load("//transports/rc:install.bzl", RC = "INSTALL")
load("//transports/shm:install.bzl", SHM = "INSTALL")
load("//build:prefix.bzl", "prefix_tree")

package(default_visibility = ["//visibility:public"])

exports_files(["install.sh"])

# The installed tree, as bazel-bin/prefix. One file of it is //:prefix/DESTINATION.
prefix_tree(
    name = "tree",
    files = API + LAUNCHER + ARMCI + TAGASPI + TRACE + BOOTSTRAP + TOPOLOGY + BENCH + INFO + OFI + RC + SHM,
)

# What a GASPI program depends on: the shared library and its headers.
cc_library(
    name = "gaspi",
    srcs = ["prefix/lib64/libGPI2.so.0"],
    data = [":plugins"],
    deps = ["//api:headers"],
)
