"""What this part adds to the installed tree, as (destination, label) pairs."""

_HEADERS = ["GASPI.h", "GASPIX.h", "GASPI_Ext.h", "GASPI_Lowlevel.h", "GASPI_types.h", "GPI2_VERSION.h", "PGASPI.h"]

INSTALL = [("include/" + header, "//api:include/" + header) for header in _HEADERS] + [
    ("lib64/libGPI2.so.0", "//api/lib:libGPI2.so.0"),
]
