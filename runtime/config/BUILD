load("//build:defs.bzl", "gasket_library", "gasket_test")

gasket_library(
    name = "config",
    srcs = [
        "log.cc",
        "settings.cc",
        "table.cc",
    ],
    hdrs = glob(["*.h"]),
    visibility = ["//build:core_users"],
    deps = ["//runtime/plugin:interface"],
)

gasket_test(
    name = "settings_test",
    size = "small",
    srcs = ["settings_test.cc"],
    deps = [":config"],
)
