"""libGPI2 and its siblings: the same objects, each time with another flavour.cc."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain")
load("@gasket_rules//:defs.bzl", "CC_INFO")
load("//build:defs.bzl", "gasket_library", "gasket_shared_library")

def _linker_inputs(target):
    return target[CC_INFO].linking_context.linker_inputs.to_list()

def _archives(target):
    return [
        struct(file = library.pic_static_library or library.static_library, whole = library.alwayslink)
        for linker_input in _linker_inputs(target)
        for library in linker_input.libraries
    ]

def _sealed_archive_impl(context):
    toolchain = find_cpp_toolchain(context)
    archives = _archives(context.attr.library)
    output = context.outputs.archive
    context.actions.run(
        executable = context.executable._seal,
        arguments = [output.path, context.file.exports.path, "--whole-archive"] +
                    [archive.file.path for archive in archives if archive.whole] +
                    ["--no-whole-archive", "--start-group"] +
                    [archive.file.path for archive in archives if not archive.whole] +
                    ["--end-group"],
        env = {
            "AR": toolchain.ar_executable,
            "LD": toolchain.ld_executable,
            "NM": toolchain.nm_executable,
            "OBJCOPY": toolchain.objcopy_executable,
            "PATH": "/usr/bin:/bin",
        },
        inputs = [context.file.exports] + [archive.file for archive in archives],
        outputs = [output],
        mnemonic = "SealArchive",
    )

_sealed_archive = rule(
    _sealed_archive_impl,
    attrs = {
        "archive": attr.output(),
        "exports": attr.label(allow_single_file = True),
        "library": attr.label(providers = [CC_INFO]),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
        "_seal": attr.label(
            default = ":seal-archive",
            allow_single_file = True,
            executable = True,
            cfg = "exec",
        ),
    },
    toolchains = ["@bazel_tools//tools/cpp:toolchain_type"],
)

def _link_description_impl(context):
    flags = [flag for each in _linker_inputs(context.attr.library) for flag in each.user_link_flags]
    flags = depset(flags + ["-lstdc++", "-lm"]).to_list()
    inputs = [flag.replace("-pthread", "-lpthread") for flag in flags if not flag.startswith("-Wl,")]
    context.actions.expand_template(
        template = context.file.template,
        output = context.outputs.out,
        substitutions = {
            "@ARCHIVE@": context.attr.archive,
            "@SCRIPT_DEPENDENCIES@": " ".join([
                '"%s"' % file.replace("\\ ", " ") if file.startswith("/") else file
                for file in inputs
            ]),
            "@STATIC_DEPENDENCIES@": " ".join(flags),
        },
    )

# Fills in what a program has to link beside the static library.
link_description = rule(
    _link_description_impl,
    attrs = {
        "archive": attr.string(),
        "library": attr.label(providers = [CC_INFO]),
        "out": attr.output(),
        "template": attr.label(allow_single_file = True),
    },
)

def flavour(name, logs_refusals = False, prints_counters = False):
    """Declares libNAME.so.0, libNAME-objects.a, and the linker script libNAME.a."""
    gasket_library(
        name = name + "_flavour",
        srcs = ["flavour.cc"],
        local_defines = [
            "GASKET_LOGS_REFUSALS=%s" % str(logs_refusals).lower(),
            "GASKET_PRINTS_COUNTERS=%s" % str(prints_counters).lower(),
        ],
        deps = ["//api:entry_points"],
        alwayslink = True,
    )
    gasket_shared_library(
        name = "lib%s.so.0" % name,
        exports = "exports.lds",
        linkopts = ["-Wl,-soname,lib%s.so.0" % name, "-Wl,-z,nodelete"],
        deps = [name + "_flavour"],
    )
    _sealed_archive(
        name = name + "_static",
        archive = "lib%s-objects.a" % name,
        exports = "exports.lds",
        library = name + "_flavour",
    )
    link_description(
        name = name + "_script",
        archive = "lib%s-objects.a" % name,
        library = name + "_flavour",
        out = "lib%s.a" % name,
        template = "libGPI2.a.in",
    )
