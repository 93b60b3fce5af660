"""What this part adds to the installed tree, as (destination, label) pairs."""

load("//build:defs.bzl", "if_found")

BOOTSTRAPS = ["alone", "gaspi_run", "mpi", "pmi"] + if_found(["pmix"], ["pmix"])

INSTALL = [
    ("lib64/gasket/bootstrap_%s.so" % name, "//runtime/bootstrap:bootstrap_%s.so" % name)
    for name in BOOTSTRAPS
]
