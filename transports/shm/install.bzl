"""What this part adds to the installed tree, as (destination, label) pairs."""

INSTALL = [("lib64/gasket/transport_shm.so", "//transports/shm:transport_shm.so")]
