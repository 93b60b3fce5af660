"""What this part adds to the installed tree, as (destination, label) pairs."""

load("//build:defs.bzl", "if_found")

_HEADERS = [
    "GASPI.h",
    "GASPIX.h",
    "GASPIX.hpp",
    "GASPI_Ext.h",
    "GASPI_Lowlevel.h",
    "GASPI_Threads.h",
    "GASPI_types.h",
    "GPI2_VERSION.h",
    "PGASPI.h",
]

_LIBRARIES = [
    "lib" + flavour + kind
    for flavour in ["GPI2", "GPI2-dbg", "GPI2-stats"]
    for kind in [".so.0", ".a", "-objects.a"]
]

_FORTRAN_MODULES = ["GASPI", "GASPI_Ext", "GASPI_types", "GASPIX"]

_PLUGIN_HEADERS = {
    "runtime/base": [
        "bytes.h",
        "deadline.h",
        "error.h",
        "file_descriptor.h",
        "mapping.h",
        "rank.h",
        "spin_lock.h",
        "status.h",
        "text.h",
    ],
    "runtime/plugin": ["bootstrap.h", "component.h", "transport.h"],
}

def _into(folder, package, files):
    return [(folder + "/" + file, package + file) for file in files]

INSTALL = (
    _into("include", "//api:include/", _HEADERS) +
    _into("lib64", "//api/lib:", _LIBRARIES) +
    _into("lib64/pkgconfig", "//api/lib:", ["GPI2.pc", "gasket-plugin.pc"]) +
    # Not in lib64, where CMake does not look on Debian.
    _into("share/cmake/GPI2", "//api/lib:", ["GPI2Config.cmake", "GPI2ConfigVersion.cmake"]) +
    # A .mod file suits one compiler, so the sources go with it.
    _into("include", "//api/fortran:", [module + ".f90" for module in _FORTRAN_MODULES]) +
    _into("include", "//api/fortran:", if_found(
        ["gfortran"],
        [module.lower() + ".mod" for module in _FORTRAN_MODULES],
    )) +
    [
        ("include/gasket/%s/%s" % (package, header), "//%s:%s" % (package, header))
        for package, headers in _PLUGIN_HEADERS.items()
        for header in headers
    ] +
    [("lib64/libgasket-plugin.a", "//runtime/base"), ("share/modulefiles/gasket", "//packaging:modulefile")]
)
