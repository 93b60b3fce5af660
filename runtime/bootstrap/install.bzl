"""What this part adds to the installed tree, as (destination, label) pairs."""

INSTALL = [
    ("lib64/gasket/bootstrap_%s.so" % name, "//runtime/bootstrap:bootstrap_%s.so" % name)
    for name in ["alone", "gaspi_run"]
]
