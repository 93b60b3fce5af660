"""The rules that Gasket's BUILD files use."""

load("@gasket_rules//:defs.bzl", "cc_binary", "cc_library", "cc_test")
load("@system//:found.bzl", "FOUND")

_WARNINGS = ["-Wall", "-Wextra"]

# The data path is a chain of short functions, where the price of each call shows.
_COPTS = _WARNINGS + ["-fvisibility=hidden", "-fno-plt", "-fomit-frame-pointer", "-falign-functions=64"]

# GCC inlines these worse in large units: a barrier took a fifth longer.
_DATA_PATH = ["api/", "layers/", "transports/"] + [
    "runtime/%s/" % part
    for part in ["collective", "memory", "passive", "progress", "queue", "route", "sync"]
]

# As in .bazelrc.
_CPP = ["-std=c++23", "-Wno-subobject-linkage", "-Wno-unknown-warning-option"]

_RUNTIME = ["@system//:runtime"]

def if_found(libraries, items):
    """Returns `items` when all the optional `libraries` are installed, else nothing."""
    return items if all([library in FOUND for library in libraries]) else []

def _copts(srcs):
    # A project that depends on Gasket does not read its .bazelrc.
    if native.repository_name() == "@":
        return _COPTS
    is_cpp = any([source.endswith(".cc") for source in srcs])
    return _COPTS + ["-O2", "-DNDEBUG"] + (_CPP if is_cpp else ["-std=gnu23"])

def _sources(name, srcs):
    """Pastes a target's C++ sources into one, so that headers are read once."""
    joined = [source for source in srcs if source.endswith(".cc")]
    if len(joined) < 2:
        return srcs

    # .bazelrc knows test bodies by their names.
    unit = name + (".unity_test.cc" if any([source.endswith("_test.cc") for source in joined]) else ".unity.cc")
    native.genrule(
        name = name + ".unity",
        srcs = joined,
        outs = [unit],
        cmd = """awk 'FNR == 1 {print "#line 1 \\"" FILENAME "\\""} 1' """ +
              # A macro may configure a header, so its source goes first.
              "$$(grep -l '^#define' $(SRCS)) $$(grep -L '^#define' $(SRCS)) >$@",
        tags = ["manual"],
    )
    pasted = [unit] + [source for source in srcs if source not in joined]
    package = native.package_name() + "/"
    is_tuned = unit.endswith(".unity.cc") and any([package.startswith(folder) for folder in _DATA_PATH])
    return select({
        str(Label("//build:joined")): pasted,
        str(Label("//build:separate")): srcs,
        "//conditions:default": srcs if is_tuned else pasted,
    })

def gasket_library(name, srcs = [], copts = [], **arguments):
    cc_library(name = name, srcs = _sources(name, srcs), copts = _copts(srcs) + copts, linkstatic = True, **arguments)

def gasket_shared_library(name, exports, srcs = [], copts = [], linkopts = [], deps = [], **arguments):
    """A library or plugin that exports only what the version script `exports` lists."""
    cc_binary(
        name = name,
        srcs = _sources(name, srcs),
        copts = _copts(srcs) + copts,
        linkopts = ["-Wl,-z,defs", "-Wl,--version-script=$(location %s)" % exports] + linkopts,
        linkshared = True,
        deps = deps + [exports] + _RUNTIME,
        **arguments
    )

def gasket_binary(name, srcs = [], copts = [], linkopts = [], deps = [], **arguments):
    """A program that finds libGPI2 from the installed tree's bin/ too."""
    cc_binary(
        name = name,
        srcs = _sources(name, srcs),
        copts = _copts(srcs) + copts,
        linkopts = ["-Wl,-rpath,$$ORIGIN/../lib64"] + linkopts,
        deps = deps + _RUNTIME,
        **arguments
    )

def gasket_plugin(name, deps = [], **arguments):
    """A component, `FRAMEWORK_NAME.so`. It exports its descriptor and needs nothing of the core."""
    gasket_shared_library(
        name = name,
        exports = str(Label("//build:plugin.lds")),
        deps = deps + [str(Label("//runtime/plugin:interface"))],
        **arguments
    )

def gasket_test(name, srcs = [], copts = [], deps = [], **arguments):
    """A GoogleTest program. It gets a `main` unless it has one."""
    cc_test(
        name = name,
        srcs = _sources(name, srcs),
        copts = _WARNINGS + copts,
        deps = deps + ["@system//:gtest"] + _RUNTIME,
        **arguments
    )
