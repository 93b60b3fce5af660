"""What this part adds to the installed tree, as (destination, label) pairs."""

load("//build:defs.bzl", "if_found")

INSTALL = [
    ("include/TAGASPI.f90", "//layers/tagaspi:TAGASPI.f90"),
    ("include/TAGASPI.h", "//layers/tagaspi:include/TAGASPI.h"),
    ("lib64/libtagaspi.so.0", "//layers/tagaspi:libtagaspi.so.0"),
] + if_found(["gfortran"], [("include/tagaspi.mod", "//layers/tagaspi:tagaspi.mod")])
