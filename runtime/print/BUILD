load("//build:defs.bzl", "gasket_library")

gasket_library(
    name = "print",
    visibility = ["//build:core_users"],
)
