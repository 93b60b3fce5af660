/** @file
 * The version of GPI-2 whose interface this is, and Gasket's own.
 */
#ifndef GPI2_VERSION_H
#define GPI2_VERSION_H

#define GASPI_MAJOR_VERSION 1
#define GASPI_MINOR_VERSION 6
#define GASPI_REVISION 0

/** What gaspi_version() gives. */
#define GASPI_VERSION (GASPI_MAJOR_VERSION + GASPI_MINOR_VERSION / 10.0f + GASPI_REVISION / 100.0f)

/** Gasket's release. GPI-2 does not define it, so it also tells the two apart. */
#define GASKET_VERSION "0.1.0"

#endif
