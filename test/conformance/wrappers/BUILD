load("//build:defs.bzl", "gasket_binary")

# Programs that start another, mostly in changed surroundings.
package(default_visibility = ["//test:__subpackages__"])

exports_files([
    "on_hosts",
    "run",
])

gasket_binary(
    name = "deny_cross_memory",
    testonly = True,
    srcs = ["deny_cross_memory.cc"],
    deps = ["//test/support:seccomp"],
)
