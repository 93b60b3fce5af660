load("//build:defs.bzl", "gasket_library", "gasket_test", "if_found")

# InfiniBand's reliable connections (RC), as the verbs and roce plugins share them.
#
#   transport              the interface to the core; start here
#   wishes, survey, ports  choose a port, which `device` opens
#   switchboard            makes and ends the links: one queue pair for each peer and lane in use
#   connector, path        wire a queue pair; each plugin brings its own connector
#   send_lane, send_queue  post and complete: a lane is one GASPI queue, and a send queue is the
#                          sending half of one link
#   receiver               takes what arrives on all links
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
