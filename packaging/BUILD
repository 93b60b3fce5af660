exports_files(["modulefile"])

filegroup(
    name = "scripts",
    srcs = [
        "Doxyfile",
        "elf-files",
        "install-tree",
        "make-deb",
        "make-reference",
        "preinst",
        "reference.dox",
        "version",
        "//api:public_headers",
    ],
    visibility = ["//test/install:__pkg__"],
)
