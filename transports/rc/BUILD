load("//build:defs.bzl", "gasket_library", "gasket_test", "if_found")

# The reliable-connection data path, which the verbs and roce plugins share.
[gasket_library(
    name = name,
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = [
        "//transports/roce:__pkg__",
        "//transports/verbs:__pkg__",
    ],
    deps = [
        "//runtime/plugin:interface",
        "@system//:ibverbs",
    ],
) for name in if_found(["ibverbs"], ["rc"])]

[gasket_test(
    name = name,
    size = "small",
    srcs = ["ports_test.cc"],
    deps = [":rc"],
) for name in if_found(["ibverbs"], ["ports_test"])]
