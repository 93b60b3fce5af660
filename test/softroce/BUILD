# Runs any command in a guest that has a Soft-RoCE adapter. A test names this target in `data` and
# runs test/softroce/softroce COMMAND.
filegroup(
    name = "harness",
    srcs = [
        "as_own_host",
        "build_image",
        "guest_init",
        "guest_main",
        "softroce",
    ],
    visibility = ["//visibility:public"],
)
