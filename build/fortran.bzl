"""Fortran, through gfortran. Where that is not installed, these rules declare nothing."""

load("@system//:found.bzl", "PROGRAMS")
load(":defs.bzl", "gasket_binary", "if_found")

_GASPI_MODULES = [
    str(Label("//api/fortran:" + module))
    for module in ["gaspi.mod", "gaspi_ext.mod", "gaspi_types.mod"]
]

def _gfortran(name, src, modules, arguments):
    for output in if_found(["gfortran"], [name]):
        folders = ["-I$$(dirname $(location %s))" % module for module in modules]
        native.genrule(
            name = "compile/" + output,
            srcs = [src] + modules,
            outs = [output],
            cmd = " ".join(["'%s' -Wall -Werror $(location %s)" % (PROGRAMS["gfortran"], src)] + folders + arguments),
        )

def fortran_module(name, src, modules = _GASPI_MODULES):
    """Compiles a module that has no code of its own.

    Args:
      name: the file that gfortran writes: the module's name in lower case, and ".mod".
      src: its source.
      modules: the modules that it uses.
    """
    _gfortran(name, src, modules, ["-fsyntax-only", "-J$(@D)"])

def fortran_program(name, src, modules = [], flags = [], linkopts = [], deps = [], **arguments):
    """A GASPI program in one source file.

    Args:
      name: the program.
      src: its source.
      modules: the modules that it uses beside GASPI's, and the files that it includes.
      flags: more options for gfortran.
      linkopts: as for cc_binary.
      deps: the libraries that it uses beside libGPI2.
      **arguments: passed to cc_binary.
    """
    own_modules = "$@.modules"
    _gfortran(name + ".o", src, _GASPI_MODULES + modules, flags + [
        "-O2 -fPIC -c -o $@ -J$$(mkdir -p {0} && echo {0})".format(own_modules),
    ])
    for program in if_found(["gfortran"], [name]):
        gasket_binary(
            name = program,
            srcs = [program + ".o"],
            linkopts = linkopts,
            deps = [str(Label("//:gaspi")), "@system//:gfortran"] + deps,
            **arguments
        )
