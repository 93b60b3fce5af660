"""The rules that Gasket's BUILD files use."""

load("@system//:found.bzl", "FOUND")

WARNINGS = ["-Wall", "-Wextra"]

# The data path is a chain of short functions, where the price of each call shows.
_COPTS = WARNINGS + ["-fvisibility=hidden", "-fno-plt", "-fomit-frame-pointer"]

def if_found(libraries, items):
    """Returns `items` when all the optional `libraries` are installed, else nothing."""
    return items if all([library in FOUND for library in libraries]) else []

def gasket_library(name, copts = [], **arguments):
    native.cc_library(name = name, copts = _COPTS + copts, linkstatic = True, **arguments)

def gasket_binary(name, copts = [], linkopts = [], **arguments):
    """A program that finds libGPI2 from the installed tree's bin/ too."""
    native.cc_binary(
        name = name,
        copts = _COPTS + copts,
        linkopts = ["-pthread", "-Wl,-rpath,$$ORIGIN/../lib64"] + linkopts,
        **arguments
    )

def gasket_plugin(name, copts = [], linkopts = [], deps = [], **arguments):
    """A component, `FRAMEWORK_NAME.so`. It exports its descriptor and needs nothing of the core."""
    script = str(Label("//build:plugin.lds"))
    native.cc_binary(
        name = name,
        copts = _COPTS + copts,
        linkopts = ["-Wl,-z,defs", "-Wl,--version-script=$(location %s)" % script] + linkopts,
        linkshared = True,
        deps = deps + [script, str(Label("//runtime/plugin:interface"))],
        **arguments
    )

def gasket_test(name, copts = [], deps = [], own_main = False, **arguments):
    native.cc_test(
        name = name,
        copts = WARNINGS + copts,
        linkopts = [] if own_main else ["-lgmock_main"],
        deps = deps + ["@system//:gtest"],
        **arguments
    )
