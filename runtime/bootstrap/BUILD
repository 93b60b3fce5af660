load("//build:defs.bzl", "gasket_library")

gasket_library(
    name = "bootstrap",
    visibility = ["//build:core_users"],
)
