/** @file
 * The types and constants of GASPI, with the values and layout of GPI-2 1.6.
 */
#ifndef GASPI_TYPES_H
#define GASPI_TYPES_H

#ifdef __cplusplus
extern "C" {
#endif

typedef char gaspi_char;
typedef unsigned char gaspi_uchar;
typedef short gaspi_short;
typedef unsigned short gaspi_ushort;
typedef int gaspi_int;
typedef unsigned int gaspi_uint;
typedef long gaspi_long;
typedef unsigned long gaspi_ulong;
typedef float gaspi_float;
typedef double gaspi_double;

typedef unsigned char gaspi_group_t;            /**< A group's local id. */
typedef unsigned char gaspi_queue_id_t;         /**< A queue's id. */
typedef unsigned char gaspi_segment_id_t;       /**< A segment's id, chosen by the program. */
typedef unsigned short gaspi_rank_t;            /**< A process's number in the job. */
typedef unsigned int gaspi_number_t;            /**< A count. */
typedef unsigned int gaspi_notification_id_t;   /**< A notification's index in its segment. */
typedef unsigned int gaspi_notification_t;      /**< A notification's value; 0 is "not set". */
typedef unsigned int gaspi_statistic_counter_t; /**< A counter's index. */
typedef unsigned long gaspi_timeout_t;          /**< Milliseconds, GASPI_TEST or GASPI_BLOCK. */
typedef unsigned long gaspi_size_t;             /**< Bytes. */
typedef unsigned long gaspi_offset_t;           /**< Bytes from a segment's start. */
typedef unsigned long gaspi_atomic_value_t;     /**< The word that atomics work on. */
typedef unsigned long gaspi_cycles_t;           /**< Ticks of the CPU's counter. */
typedef float gaspi_time_t;                     /**< Milliseconds. */
typedef int gaspi_memory_description_t;         /**< The kind of bound memory; pass 0. */
typedef char* gaspi_string_t;
typedef void* gaspi_pointer_t;
typedef void* gaspi_reduce_state_t; /**< Handed unchanged to a user-defined reduction. */

/** The group of all ranks. It needs no commit. */
static const gaspi_group_t GASPI_GROUP_ALL = 0;
/** As a timeout: do what can be done without waiting. */
static const gaspi_timeout_t GASPI_TEST = 0;
/** As a timeout: wait for as long as it takes. */
static const gaspi_timeout_t GASPI_BLOCK = 0xffffffffffffffff;

/** What a call returns. A call that refuses its arguments has done nothing. */
typedef enum {
  GASPI_ERROR = -1, /**< It failed; after communication, see gaspi_state_vec_get(). */
  GASPI_SUCCESS = 0,
  GASPI_TIMEOUT = 1,            /**< Not finished yet: repeat the call to resume it. */
  GASPI_ERR_EMFILE = 2,         /**< Too many open files. */
  GASPI_ERR_ENV = 3,            /**< A wrong setting, or an unusable launcher. */
  GASPI_ERR_SN_PORT = 4,        /**< Never returned: Gasket has no fixed port. */
  GASPI_ERR_CONFIG = 5,         /**< A value of gaspi_config_t is out of range. */
  GASPI_ERR_NOINIT = 6,         /**< Called before gaspi_proc_init() or after gaspi_proc_term(). */
  GASPI_ERR_INITED = 7,         /**< Allowed only before gaspi_proc_init(). */
  GASPI_ERR_NULLPTR = 8,        /**< A pointer is null. */
  GASPI_ERR_INV_SEGSIZE = 9,    /**< A segment of no bytes. */
  GASPI_ERR_INV_SEG = 10,       /**< No such segment, or the id is taken. */
  GASPI_ERR_INV_GROUP = 11,     /**< No such group, or it is not in the right state. */
  GASPI_ERR_INV_RANK = 12,      /**< No such rank. */
  GASPI_ERR_INV_QUEUE = 13,     /**< No such queue. */
  GASPI_ERR_INV_LOC_OFF = 14,   /**< The local range leaves its segment. */
  GASPI_ERR_INV_REM_OFF = 15,   /**< The remote range leaves its segment. */
  GASPI_ERR_INV_COMMSIZE = 16,  /**< The size is outside the limits of a transfer. */
  GASPI_ERR_INV_NOTIF_VAL = 17, /**< A notification's value is 0. */
  GASPI_ERR_INV_NOTIF_ID = 18,  /**< No such notification. */
  GASPI_ERR_INV_NUM = 19,       /**< A count or a choice is out of range. */
  GASPI_ERR_INV_SIZE = 20,      /**< A collective's data is too large, or sizes disagree. */
  GASPI_ERR_MANY_SEG = 21,      /**< No segment id is free. */
  GASPI_ERR_MANY_GRP = 22,      /**< No group id is free. */
  GASPI_QUEUE_FULL = 23,        /**< Nothing was posted: call gaspi_wait(), then post again. */
  GASPI_ERR_UNALIGN_OFF = 24,   /**< An atomic's word is not aligned to 8 bytes. */
  GASPI_ERR_ACTIVE_COLL = 25,   /**< Another collective of this kind is under way on the group. */
  GASPI_ERR_DEVICE = 26,        /**< The transport cannot be used. */
  GASPI_ERR_SN = 27,            /**< The control channel cannot be used. */
  GASPI_ERR_MEMALLOC = 28       /**< Not enough memory. */
} gaspi_return_t;

/** The built-in reductions. */
typedef enum { GASPI_OP_MIN = 0, GASPI_OP_MAX = 1, GASPI_OP_SUM = 2 } gaspi_operation_t;

/** The element types of the built-in reductions. */
typedef enum {
  GASPI_TYPE_INT = 0,
  GASPI_TYPE_UINT = 1,
  GASPI_TYPE_FLOAT = 2,
  GASPI_TYPE_DOUBLE = 3,
  GASPI_TYPE_LONG = 4,
  GASPI_TYPE_ULONG = 5
} gaspi_datatype_t;

/** A user-defined reduction: combines `num` elements of both operands into `result`, which
 * overlaps neither. It must be associative and commutative. If it returns GASPI_TIMEOUT, it is
 * called again with the same operands when the reduction is resumed. */
typedef gaspi_return_t (*gaspi_reduce_operation_t)(gaspi_pointer_t operand_one,
                                                   gaspi_pointer_t operand_two,
                                                   gaspi_pointer_t result,
                                                   gaspi_reduce_state_t state, gaspi_number_t num,
                                                   gaspi_size_t element_size,
                                                   gaspi_timeout_t timeout_ms);

/** A kind of network. */
typedef enum {
  GASPI_IB = 0,
  GASPI_ROCE = 1,
  GASPI_ETHERNET = 2,
  GASPI_GEMINI = 3,
  GASPI_ARIES = 4,
  GASPI_OFI = 5
} gaspi_network_t;

/** How a new segment's bytes start out. */
typedef enum {
  GASPI_MEM_UNINITIALIZED = 0, /**< Untouched, so that the first touch places each page. */
  GASPI_MEM_INITIALIZED = 1,   /**< Zero. */
  GASPI_ALLOC_DEFAULT = GASPI_MEM_UNINITIALIZED
} gaspi_alloc_t;

/** What this rank knows of another. */
typedef enum { GASPI_STATE_HEALTHY = 0, GASPI_STATE_CORRUPT = 1 } gaspi_state_t;

/** An array with one state for each rank. */
typedef gaspi_state_t* gaspi_state_vector_t;

/** What the argument of gaspi_statistic_counter_get() means to a counter. */
typedef enum {
  GASPI_STATISTIC_ARGUMENT_NONE = 0,
  GASPI_STATISTIC_ARGUMENT_RANK = 1
} gaspi_statistic_argument_t;

/** When connections are made. Gasket connects at first use in every mode. */
typedef enum {
  GASPI_TOPOLOGY_NONE = 0,
  GASPI_TOPOLOGY_STATIC = 1,
  GASPI_TOPOLOGY_DYNAMIC = 2
} gaspi_topology_t;

/** Preferences for the network device. Settings in the environment override them. */
typedef struct {
  gaspi_network_t network_type;
  struct {
    struct {
      gaspi_int netdev_id;   /**< The adapter's index, or -1 for the nearest. */
      gaspi_uint mtu;        /**< 256, 512, 1024, 2048 or 4096; 0 for the port's. */
      gaspi_uint port_check; /**< Whether only active ports are used. */
    } ib;
    struct {
      gaspi_uint port; /**< Unused: ports are ephemeral. */
    } tcp;
    struct {
      int use_shm;       /**< Unused: GASPI_TRANSPORT decides. */
      int provider_info; /**< Like `net_info`. */
      int progress_auto; /**< Unused: progress is always automatic. */
    } ofi;
  } params;
} gaspi_dev_config_t;

/** The limits and preferences of a rank. Take it from gaspi_config_get() and change what is needed.
 */
typedef struct gaspi_config {
  gaspi_uint logger;          /**< 0 mutes gaspi_printf(). */
  gaspi_uint sn_port;         /**< Unused: ports are ephemeral. 1024 to 65536. */
  gaspi_uint net_info;        /**< Whether gaspi_proc_init() prints the transports it chose. */
  gaspi_uint user_net;        /**< Set by gaspi_config_set() when `network` is GASPI_ROCE. */
  gaspi_int sn_persistent;    /**< Unused: control connections stay open. */
  gaspi_timeout_t sn_timeout; /**< Unused: GASPI_FAILURE_TIMEOUT decides. */
  gaspi_dev_config_t dev_config;
  gaspi_network_t network;                  /**< A preference; GASPI_TRANSPORT overrides it. */
  gaspi_uint queue_size_max;                /**< Entries in a queue: 1 to 4096. */
  gaspi_uint queue_num;                     /**< Queues at the start: 1 to 16. */
  gaspi_number_t group_max;                 /**< Groups at once: 1 to 255. */
  gaspi_number_t segment_max;               /**< Segments at once: 1 to 255. */
  gaspi_size_t transfer_size_max;           /**< Bytes in a write or read: up to 2^30. */
  gaspi_number_t notification_num;          /**< Notifications in a segment: up to 2^24. */
  gaspi_number_t passive_queue_size_max;    /**< Unfinished passive sends: 1 to 4096. */
  gaspi_number_t passive_transfer_size_max; /**< Bytes in a passive send: 1 to 65535. */
  gaspi_size_t allreduce_buf_size;          /**< Bytes in a user-defined reduction: up to 2^27. */
  gaspi_number_t allreduce_elem_max;        /**< Elements in a reduction: 1 to 2^24. */
  gaspi_number_t rw_list_elem_max;          /**< Items in a list: 1 to 255. */
  gaspi_topology_t build_infrastructure;
  void* user_defined; /**< The program's own. */
} gaspi_config_t;

#ifdef __cplusplus
}
#endif

#endif
