load("//build:defs.bzl", "gasket_binary")

gasket_binary(
    name = "transpose",
    srcs = ["transpose.cc"],
    visibility = ["//test/programs:__pkg__"],
    deps = ["//:gaspi"],
)
