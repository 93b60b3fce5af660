"""What this part adds to the installed tree, as (destination, label) pairs."""

load("//build:defs.bzl", "if_found")

INSTALL = if_found(["fabric"], [
    ("lib64/gasket/transport_ofi.so", "//transports/ofi:transport_ofi.so"),
])
