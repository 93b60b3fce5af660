/** @file
 * Cartesian grids, placed so that neighbours in the grid are close in the machine. Ranks keep their
 * numbers: what is chosen is who sits where. The rules at the top of GASPI.h hold here too.
 *
 * Cells are numbered with the last coordinate running fastest, as in MPI. Calls on a grid need no
 * other member, and return GASPI_ERR_INV_GROUP for a grid that does not exist.
 */
#ifndef GASPIX_CART_H
#define GASPIX_CART_H

#include "GASPI.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The most dimensions of a grid. */
#define GASPIX_CART_DIMS_MAX 16
/** The most entries of a stencil. */
#define GASPIX_STENCIL_MAX 256
/** Who sits beyond the end of a dimension that is not periodic. */
#define GASPIX_NO_RANK ((gaspi_rank_t)0xffff)

/** A grid's local id. It is never 0, and is not used again. */
typedef unsigned long gaspix_cart_t;

/** To whom each cell sends, and how much. */
typedef struct {
  gaspi_number_t count;          /**< The number of neighbours. */
  const int* offsets;            /**< For each neighbour in turn, its offset in every dimension. */
  const gaspi_number_t* weights; /**< Each neighbour's share of the traffic. Null: all alike. */
} gaspix_stencil_t;

/** Chooses dimensions for `size` ranks: replaces each 0 in `dims`, as evenly as possible and with
 * the largest first. Returns GASPI_ERR_INV_NUM if the others leave no way. Needs no job. */
gaspi_return_t gaspix_cart_dims(gaspi_number_t size, gaspi_number_t num_dims, int* dims);

/** Places the members of a committed group on a grid that has one cell for each. It is one of the
 * collectives of GASPIX.h, and every member passes the same grid. `periodic` holds a flag for each
 * dimension; null means none. A null `stencil` means one step each way in each dimension.
 *
 * All members get the same placement or the same error: that of a member whose arguments are
 * refused, GASPI_ERR_INV_SIZE if arguments differ, or GASPI_ERR_ENV for a bad GASPI_MAPPER or
 * GASPI_TOPOLOGY_FILE, which the lowest member alone reads. The grid may outlive the group. */
gaspi_return_t gaspix_cart_create(gaspi_group_t group, gaspi_number_t num_dims, const int* dims,
                                  const int* periodic, const gaspix_stencil_t* stencil,
                                  gaspix_cart_t* cart, gaspi_timeout_t timeout_ms);

/** Frees a grid, on this rank alone. */
gaspi_return_t gaspix_cart_free(gaspix_cart_t cart);

/** Gives the coordinates at which a member sits. */
gaspi_return_t gaspix_cart_coords(gaspix_cart_t cart, gaspi_rank_t rank, int* coords);

/** Gives the rank at some coordinates, or GASPIX_NO_RANK. Periodic dimensions wrap around. */
gaspi_return_t gaspix_cart_rank(gaspix_cart_t cart, const int* coords, gaspi_rank_t* rank);

/** Gives the ranks `distance` cells before and after the caller in a dimension, or GASPIX_NO_RANK.
 */
gaspi_return_t gaspix_cart_shift(gaspix_cart_t cart, gaspi_number_t dim, int distance,
                                 gaspi_rank_t* source, gaspi_rank_t* destination);

/** Gives the number of a member's cell. As the key of MPI_Comm_split(), it orders a communicator so
 * that MPI_Cart_create() without reordering makes the same grid. */
gaspi_return_t gaspix_cart_index(gaspix_cart_t cart, gaspi_rank_t rank, gaspi_number_t* index);

/** Fills an array with the rank in each cell: the whole permutation. */
gaspi_return_t gaspix_cart_ranks(gaspix_cart_t cart, gaspi_rank_t* ranks);

/* The profiling twins, as in PGASPI.h. */
extern __typeof__(gaspix_cart_dims) pgaspix_cart_dims;
extern __typeof__(gaspix_cart_create) pgaspix_cart_create;
extern __typeof__(gaspix_cart_free) pgaspix_cart_free;
extern __typeof__(gaspix_cart_coords) pgaspix_cart_coords;
extern __typeof__(gaspix_cart_rank) pgaspix_cart_rank;
extern __typeof__(gaspix_cart_shift) pgaspix_cart_shift;
extern __typeof__(gaspix_cart_index) pgaspix_cart_index;
extern __typeof__(gaspix_cart_ranks) pgaspix_cart_ranks;

#ifdef __cplusplus
}
#endif

#endif
