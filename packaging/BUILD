filegroup(
    name = "scripts",
    srcs = [
        "install-tree",
        "make-deb",
        "preinst",
        "version",
        "//api:include/GPI2_VERSION.h",
    ],
    visibility = ["//test/install:__pkg__"],
)
