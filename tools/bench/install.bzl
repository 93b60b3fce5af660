"""What this part adds to the installed tree, as (destination, label) pairs."""

INSTALL = [
    ("bin/gaspi_bench", "//tools/bench:gaspi_bench"),
    ("share/man/man1/gaspi_bench.1", "//tools/bench:gaspi_bench.1"),
]
