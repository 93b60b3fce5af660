"""The transports that need no adapter, as (name, environment) pairs for tests to run on."""

load("//build:defs.bzl", "if_found")

def _ofi(name, provider):
    return if_found(["fabric"], [(name, {"GASPI_TRANSPORT": "ofi", "GASPI_OFI_PROVIDER": provider})])

# With no provider named, ofi takes `net`, which is `tcp` from libfabric 1.18 on.
MAIN_TRANSPORTS = [("shm", {"GASPI_TRANSPORT": "shm"})] + _ofi("ofi", "")

ALL_TRANSPORTS = MAIN_TRANSPORTS + _ofi("rxm", "tcp;ofi_rxm") + _ofi("sockets", "sockets")
