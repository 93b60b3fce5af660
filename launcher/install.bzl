"""What this part adds to the installed tree, as (destination, label) pairs."""

INSTALL = [("bin/gaspi_run", "//launcher:gaspi_run")]
