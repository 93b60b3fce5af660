"""What this part adds to the installed tree, as (destination, label) pairs."""

load("//build:defs.bzl", "if_found")

INSTALL = if_found(["ibverbs"], [
    ("lib64/gasket/transport_verbs.so", "//transports/verbs:transport_verbs.so"),
]) + if_found(["ibverbs", "rdmacm"], [
    ("lib64/gasket/transport_roce.so", "//transports/roce:transport_roce.so"),
])
