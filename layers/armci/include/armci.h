/** @file
 * ARMCI on GASPI, with the constants and layouts of ARMCI-MPI 0.3.
 *
 * MPI must be initialised first. One thread calls at a time. `proc` is a rank of MPI_COMM_WORLD. A
 * remote address lies in a block that ARMCI_Malloc() gave for that rank; local buffers are any
 * memory. A wrong argument stops the job with a message that names the call.
 */
#ifndef ARMCI_GASPI_H
#define ARMCI_GASPI_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef long armci_size_t;

/** @name The job */
/**@{*/
/** Starts GASPI too, unless the program has. Calls nest. */
int ARMCI_Init(void);
int ARMCI_Init_args(int* argc, char*** argv);
int ARMCI_Initialized(void);
int ARMCI_Finalize(void);
/** Has nothing to do: nothing outlives the processes. */
void ARMCI_Cleanup(void);
/** Prints the message and stops the job. */
void ARMCI_Error(const char* message, int code);
/**@}*/

/** @name Groups */
/**@{*/
typedef struct {
  MPI_Comm comm; /**< MPI_COMM_NULL outside the group */
  MPI_Comm noncoll_pgroup_comm;
  int* grp_to_abs;
  int* abs_to_grp;
  int rank; /**< -1 outside the group */
  int size;
} ARMCI_Group;

/** The members, who must call it, are ranks of the default group or of `parent`. */
void ARMCI_Group_create(int size, int* members, ARMCI_Group* group);
void ARMCI_Group_create_child(int size, int* members, ARMCI_Group* group, ARMCI_Group* parent);
void ARMCI_Group_free(ARMCI_Group* group);
int ARMCI_Group_rank(ARMCI_Group* group, int* rank);
void ARMCI_Group_size(ARMCI_Group* group, int* size);
void ARMCI_Group_set_default(ARMCI_Group* group);
void ARMCI_Group_get_default(ARMCI_Group* group);
void ARMCI_Group_get_world(ARMCI_Group* group);
int ARMCI_Absolute_id(ARMCI_Group* group, int group_rank);
/**@}*/

/** @name Memory */
/**@{*/
/** Collective. Gives each member's block, or null for an empty one. The blocks of the caller's own
 * domain can be loaded and stored directly. Fails on all if one member lacks the memory. */
int ARMCI_Malloc(void** blocks, armci_size_t bytes);
int ARMCI_Malloc_group(void** blocks, armci_size_t bytes, ARMCI_Group* group);
int ARMCI_Free(void* own_block);
int ARMCI_Free_group(void* own_block, ARMCI_Group* group);
/** The same; all memory is the host's. */
int ARMCI_Malloc_memdev(void** blocks, armci_size_t bytes, const char* device);
int ARMCI_Malloc_group_memdev(void** blocks, armci_size_t bytes, ARMCI_Group* group,
                              const char* device);
int ARMCI_Free_memdev(void* own_block);
void* ARMCI_Malloc_local(armci_size_t bytes);
int ARMCI_Free_local(void* pointer);
int ARMCI_Uses_shm(void);
int ARMCI_Uses_shm_grp(ARMCI_Group* group);
/** Has nothing to do: memory is taken as it is needed. */
void ARMCI_Set_shm_limit(unsigned long bytes);
/**@}*/

/** @name Transfers
 * A put or accumulate returns when its source may be reused, and takes effect in order with the
 * caller's other transfers to that rank. `count[0]` is in bytes, as strides are.
 */
/**@{*/
enum ARMCI_Acc_e {
  ARMCI_ACC_INT,
  ARMCI_ACC_LNG,
  ARMCI_ACC_FLT,
  ARMCI_ACC_DBL,
  ARMCI_ACC_CPL,
  ARMCI_ACC_DCP
};

typedef struct {
  void** src_ptr_array;
  void** dst_ptr_array;
  int bytes;
  int ptr_array_len;
} armci_giov_t;

int ARMCI_Put(void* source, void* target, int bytes, int proc);
int ARMCI_Get(void* source, void* target, int bytes, int proc);
/** Adds `scale` times the source, atomically for each element. */
int ARMCI_Acc(int type, void* scale, void* source, void* target, int bytes, int proc);

int ARMCI_PutS(void* source, int* source_strides, void* target, int* target_strides, int* count,
               int levels, int proc);
int ARMCI_GetS(void* source, int* source_strides, void* target, int* target_strides, int* count,
               int levels, int proc);
int ARMCI_AccS(int type, void* scale, void* source, int* source_strides, void* target,
               int* target_strides, int* count, int levels, int proc);

int ARMCI_PutV(armci_giov_t* vectors, int count, int proc);
int ARMCI_GetV(armci_giov_t* vectors, int count, int proc);
int ARMCI_AccV(int type, void* scale, armci_giov_t* vectors, int count, int proc);

/** These set the remote `flag` once the data has landed. */
int ARMCI_Put_flag(void* source, void* target, int bytes, int* flag, int value, int proc);
int ARMCI_PutS_flag(void* source, int* source_strides, void* target, int* target_strides,
                    int* count, int levels, int* flag, int value, int proc);

/** Copy a local strided region to a packed buffer, and from one. */
void armci_write_strided(void* region, int levels, int* strides, int* count, char* packed);
void armci_read_strided(void* region, int levels, int* strides, int* count, char* packed);

/** These wait until the caller's transfers have taken effect at one rank, or at all. */
void ARMCI_Fence(int proc);
void ARMCI_AllFence(void);
/** ARMCI_AllFence(), then a barrier. */
void ARMCI_Barrier(void);
/**@}*/

/** @name Non-blocking transfers
 * A handle may be null, and may cover several transfers.
 */
/**@{*/
typedef struct armci_hdl_s {
  int target;
  int ticket;
} armci_hdl_t;

void ARMCI_INIT_HANDLE(armci_hdl_t* handle);

int ARMCI_NbPut(void* source, void* target, int bytes, int proc, armci_hdl_t* handle);
int ARMCI_NbGet(void* source, void* target, int bytes, int proc, armci_hdl_t* handle);
int ARMCI_NbAcc(int type, void* scale, void* source, void* target, int bytes, int proc,
                armci_hdl_t* handle);
int ARMCI_NbPutS(void* source, int* source_strides, void* target, int* target_strides, int* count,
                 int levels, int proc, armci_hdl_t* handle);
int ARMCI_NbGetS(void* source, int* source_strides, void* target, int* target_strides, int* count,
                 int levels, int proc, armci_hdl_t* handle);
int ARMCI_NbAccS(int type, void* scale, void* source, int* source_strides, void* target,
                 int* target_strides, int* count, int levels, int proc, armci_hdl_t* handle);
int ARMCI_NbPutV(armci_giov_t* vectors, int count, int proc, armci_hdl_t* handle);
int ARMCI_NbGetV(armci_giov_t* vectors, int count, int proc, armci_hdl_t* handle);
int ARMCI_NbAccV(int type, void* scale, armci_giov_t* vectors, int count, int proc,
                 armci_hdl_t* handle);

int ARMCI_Wait(armci_hdl_t* handle);
/** Returns 0 once the handle's transfers are complete on this side. */
int ARMCI_Test(armci_hdl_t* handle);
int ARMCI_WaitProc(int proc);
int ARMCI_WaitAll(void);
/**@}*/

/** @name Read-modify-write and mutexes */
/**@{*/
enum ARMCI_Rmw_e { ARMCI_FETCH_AND_ADD, ARMCI_FETCH_AND_ADD_LONG, ARMCI_SWAP, ARMCI_SWAP_LONG };

/** Adds `addend`, or stores `*local`, and gives the old value in `*local`. */
int ARMCI_Rmw(int operation, void* local, void* remote, int addend, int proc);

/** Collective. `count` is the number that the caller hosts. */
int ARMCI_Create_mutexes(int count);
int ARMCI_Destroy_mutexes(void);
/** Ranks get a mutex in the order in which they ask. */
void ARMCI_Lock(int mutex, int proc);
/** Completes the caller's transfers first. */
void ARMCI_Unlock(int mutex, int proc);
/**@}*/

/** @name Locality
 * A domain is a run of consecutive ranks that share memory.
 */
/**@{*/
enum armci_domain_e { ARMCI_DOMAIN_SMP };
typedef int armci_domain_t;

int armci_domain_count(armci_domain_t kind);
int armci_domain_id(armci_domain_t kind, int proc);
int armci_domain_my_id(armci_domain_t kind);
int armci_domain_same_id(armci_domain_t kind, int proc);
/** A negative `id` is the caller's domain. */
int armci_domain_nprocs(armci_domain_t kind, int id);
int armci_domain_glob_proc_id(armci_domain_t kind, int id, int index);
int ARMCI_Same_node(int proc);
/**@}*/

/** @name Messages and collectives
 * They run on private MPI communicators. A root is a rank of MPI_COMM_WORLD. SCOPE_NODE is the
 * caller's domain, and SCOPE_MASTERS the first rank of each; groups take only SCOPE_ALL.
 */
/**@{*/
enum armci_scope_e { SCOPE_ALL, SCOPE_NODE, SCOPE_MASTERS };
enum armci_type_e { ARMCI_INT, ARMCI_LONG, ARMCI_LONG_LONG, ARMCI_FLOAT, ARMCI_DOUBLE };

int armci_msg_me(void);
int armci_msg_nproc(void);
void armci_msg_abort(int code);
void armci_msg_snd(int tag, void* buffer, int bytes, int to);
void armci_msg_rcv(int tag, void* buffer, int capacity, int* bytes, int from);
void armci_msg_barrier(void);
void armci_msg_group_barrier(ARMCI_Group* group);
/** The caller's place in a binary tree of the scope; -1 where there is nobody. */
void armci_msg_bintree(int scope, int* root, int* up, int* left, int* right);
void armci_msg_bcast(void* buffer, int bytes, int root);
void armci_msg_group_bcast_scope(int scope, void* buffer, int bytes, int root, ARMCI_Group* group);
/** Gives all the record, led by a value of `type`, that is the "min" or "max" of those offered. */
void armci_msg_sel_scope(int scope, void* record, int bytes, char* operation, int type,
                         int contribute);

/** Reductions in place: "+", "*", "min", "max", "absmin", "absmax"; for integers also "&&", "||"
 * and the bitwise "or". */
void armci_msg_gop_scope(int scope, void* values, int count, char* operation, int type);
void armci_msg_igop(int* values, int count, char* operation);
void armci_msg_lgop(long* values, int count, char* operation);
void armci_msg_llgop(long long* values, int count, char* operation);
void armci_msg_fgop(float* values, int count, char* operation);
void armci_msg_dgop(double* values, int count, char* operation);
void armci_msg_group_gop_scope(int scope, void* values, int count, char* operation, int type,
                               ARMCI_Group* group);
void armci_msg_group_igop(int* values, int count, char* operation, ARMCI_Group* group);
void armci_msg_group_lgop(long* values, int count, char* operation, ARMCI_Group* group);
void armci_msg_group_llgop(long long* values, int count, char* operation, ARMCI_Group* group);
void armci_msg_group_fgop(float* values, int count, char* operation, ARMCI_Group* group);
void armci_msg_group_dgop(double* values, int count, char* operation, ARMCI_Group* group);
/**@}*/

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
