cc_binary(
    name = "libGPI2.so.0",
    srcs = ["flavour.cc"],
    copts = ["-fvisibility=hidden"],
    linkopts = [
        "-pthread",
        "-Wl,-soname,libGPI2.so.0",
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,-z,defs",
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    local_defines = [
        "GASKET_LOGS_REFUSALS=false",
        "GASKET_PRINTS_COUNTERS=false",
    ],
    visibility = ["//:__pkg__"],
    deps = [
        "exports.lds",
        "//api:entry_points",
    ],
)
