"""What this part adds to the installed tree, as (destination, label) pairs."""

INSTALL = [
    ("bin/gaspi_trace", "//tools/trace:gaspi_trace"),
    ("lib64/libgaspi_trace.so", "//layers/trace:libgaspi_trace.so"),
    ("lib64/libgaspi_trace_mpiio.so", "//layers/trace:libgaspi_trace_mpiio.so"),
    ("share/man/man1/gaspi_trace.1", "//tools/trace:gaspi_trace.1"),
]
