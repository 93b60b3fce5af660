"""What this part adds to the installed tree, as (destination, label) pairs."""

load("//build:defs.bzl", "if_found")

# The headers have a folder of their own, because every ARMCI calls them the same.
INSTALL = if_found(["openmpi"], [
    ("include/armci-gaspi/armci.h", "//layers/armci:include/armci.h"),
    ("include/armci-gaspi/message.h", "//layers/armci:include/message.h"),
    ("lib64/libarmci-gaspi.so.0", "//layers/armci:libarmci-gaspi.so.0"),
])
