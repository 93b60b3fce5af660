"""The rule for a command of the installed tree."""

load("//build:defs.bzl", "gasket_binary")

# The option parser runs once, and optimising it would take most of the compiler's time.
UNOPTIMISED = ["-O0", "-U_FORTIFY_SOURCE"]

def gasket_command(name, srcs, deps):
    gasket_binary(
        name = name,
        srcs = srcs,
        copts = UNOPTIMISED,
        visibility = ["//:__pkg__"],
        deps = deps + ["//tools/command", "@system//:cli11"],
    )
