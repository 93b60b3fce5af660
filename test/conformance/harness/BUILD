load("//build:defs.bzl", "gasket_library")

# What GASPI programs that test the library share. It knows the public interface alone.
gasket_library(
    name = "harness",
    testonly = True,
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//test:__subpackages__"],
    deps = [
        "//api:headers",
        "//runtime/base",
    ],
)
