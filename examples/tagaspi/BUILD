load("//build:defs.bzl", "gasket_binary")

package(default_visibility = ["//visibility:public"])

[
    gasket_binary(
        name = program,
        srcs = [
            program + ".c",
            "//examples:example.h",
        ],
        copts = ["-fopenmp"],
        linkopts = ["-fopenmp"],
        deps = ["//layers/tagaspi"],
    )
    for program in [
        "gauss_seidel",
        "release_time",
    ]
]
