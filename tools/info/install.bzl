"""What this part adds to the installed tree, as (destination, label) pairs."""

INSTALL = [
    ("bin/gaspi_info", "//tools/info:gaspi_info"),
    ("share/man/man1/gaspi_info.1", "//tools/info:gaspi_info.1"),
]
