"""What this part adds to the installed tree, as (destination, label) pairs."""

load("//build:defs.bzl", "if_found")

MAPPERS = ["identity", "network", "node"] + if_found(["scotch"], ["scotch"])

INSTALL = [
    ("include/GASPIX_Cart.h", "//api:include/GASPIX_Cart.h"),
    ("include/gasket/runtime/plugin/mapper.h", "//runtime/plugin:mapper.h"),
] + [
    ("lib64/gasket/mapper_%s.so" % name, "//runtime/topology/mappers:mapper_%s.so" % name)
    for name in MAPPERS
]

# For the `data` of tests.
STAGED_MAPPERS = ["//:prefix/lib64/gasket/mapper_%s.so" % name for name in MAPPERS]
