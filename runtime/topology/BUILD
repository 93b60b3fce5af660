load("//build:defs.bzl", "gasket_library")

gasket_library(
    name = "topology",
    visibility = ["//build:core_users"],
)
