// Pins the binary interface to that of GPI-2 1.6 on LP64. If one of these fails, programs that were
// linked against GPI-2 or an earlier Gasket would misbehave.
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "api/export.h"

namespace {

template <typename Expected, typename... Types>
constexpr bool kAllAre = (std::is_same_v<Expected, Types> && ...);

template <typename... Enumerations>
constexpr bool kAllTakeFourBytes = ((sizeof(Enumerations) == 4) && ...);

template <typename... Values>
constexpr bool count_up_from(int expected, Values... values) {
  return ((values == expected++) && ...);
}

}  // namespace

static_assert(kAllAre<std::uint8_t, gaspi_group_t, gaspi_queue_id_t, gaspi_segment_id_t>);
static_assert(kAllAre<std::uint16_t, gaspi_rank_t>);
static_assert(kAllAre<std::uint32_t, gaspi_number_t, gaspi_notification_t, gaspi_notification_id_t,
                      gaspi_statistic_counter_t>);
static_assert(kAllAre<std::uint64_t, gaspi_timeout_t, gaspi_size_t, gaspi_offset_t,
                      gaspi_atomic_value_t, gaspi_cycles_t>);
static_assert(kAllAre<float, gaspi_time_t>);
static_assert(kAllAre<int, gaspi_memory_description_t>);
static_assert(kAllAre<char*, gaspi_string_t>);
static_assert(kAllAre<void*, gaspi_pointer_t, gaspi_reduce_state_t>);
static_assert(kAllAre<gaspi_state_t*, gaspi_state_vector_t>);
static_assert(kAllAre<gaspi_return_t (*)(void*, void*, void*, void*, std::uint32_t, std::uint64_t,
                                         std::uint64_t),
                      gaspi_reduce_operation_t>);
static_assert(
    kAllTakeFourBytes<gaspi_return_t, gaspi_operation_t, gaspi_datatype_t, gaspi_network_t,
                      gaspi_alloc_t, gaspi_state_t, gaspi_statistic_argument_t, gaspi_topology_t>);

static_assert(GASPI_GROUP_ALL == 0 && GASPI_TEST == 0 && GASPI_BLOCK == UINT64_MAX);
static_assert(count_up_from(
    -1, GASPI_ERROR, GASPI_SUCCESS, GASPI_TIMEOUT, GASPI_ERR_EMFILE, GASPI_ERR_ENV,
    GASPI_ERR_SN_PORT, GASPI_ERR_CONFIG, GASPI_ERR_NOINIT, GASPI_ERR_INITED, GASPI_ERR_NULLPTR,
    GASPI_ERR_INV_SEGSIZE, GASPI_ERR_INV_SEG, GASPI_ERR_INV_GROUP, GASPI_ERR_INV_RANK,
    GASPI_ERR_INV_QUEUE, GASPI_ERR_INV_LOC_OFF, GASPI_ERR_INV_REM_OFF, GASPI_ERR_INV_COMMSIZE,
    GASPI_ERR_INV_NOTIF_VAL, GASPI_ERR_INV_NOTIF_ID, GASPI_ERR_INV_NUM, GASPI_ERR_INV_SIZE,
    GASPI_ERR_MANY_SEG, GASPI_ERR_MANY_GRP, GASPI_QUEUE_FULL, GASPI_ERR_UNALIGN_OFF,
    GASPI_ERR_ACTIVE_COLL, GASPI_ERR_DEVICE, GASPI_ERR_SN, GASPI_ERR_MEMALLOC));
static_assert(count_up_from(0, GASPI_OP_MIN, GASPI_OP_MAX, GASPI_OP_SUM));
static_assert(count_up_from(0, GASPI_TYPE_INT, GASPI_TYPE_UINT, GASPI_TYPE_FLOAT, GASPI_TYPE_DOUBLE,
                            GASPI_TYPE_LONG, GASPI_TYPE_ULONG));
static_assert(count_up_from(0, GASPI_IB, GASPI_ROCE, GASPI_ETHERNET, GASPI_GEMINI, GASPI_ARIES,
                            GASPI_OFI));
static_assert(count_up_from(0, GASPI_MEM_UNINITIALIZED, GASPI_MEM_INITIALIZED));
static_assert(count_up_from(0, GASPI_ALLOC_DEFAULT));
static_assert(count_up_from(0, GASPI_STATE_HEALTHY, GASPI_STATE_CORRUPT));
static_assert(count_up_from(0, GASPI_STATISTIC_ARGUMENT_NONE, GASPI_STATISTIC_ARGUMENT_RANK));
static_assert(count_up_from(0, GASPI_TOPOLOGY_NONE, GASPI_TOPOLOGY_STATIC, GASPI_TOPOLOGY_DYNAMIC));

// gaspi_config_set() takes it by value, so it can never grow.
static_assert(sizeof(gaspi_config_t) == 144);
static_assert(offsetof(gaspi_config_t, logger) == 0);
static_assert(offsetof(gaspi_config_t, sn_port) == 4);
static_assert(offsetof(gaspi_config_t, net_info) == 8);
static_assert(offsetof(gaspi_config_t, user_net) == 12);
static_assert(offsetof(gaspi_config_t, sn_persistent) == 16);
static_assert(offsetof(gaspi_config_t, sn_timeout) == 24);
static_assert(offsetof(gaspi_config_t, dev_config.network_type) == 32);
static_assert(offsetof(gaspi_config_t, dev_config.params.ib.netdev_id) == 36);
static_assert(offsetof(gaspi_config_t, dev_config.params.ib.mtu) == 40);
static_assert(offsetof(gaspi_config_t, dev_config.params.ib.port_check) == 44);
static_assert(offsetof(gaspi_config_t, dev_config.params.tcp.port) == 48);
static_assert(offsetof(gaspi_config_t, dev_config.params.ofi.use_shm) == 52);
static_assert(offsetof(gaspi_config_t, dev_config.params.ofi.provider_info) == 56);
static_assert(offsetof(gaspi_config_t, dev_config.params.ofi.progress_auto) == 60);
static_assert(offsetof(gaspi_config_t, network) == 64);
static_assert(offsetof(gaspi_config_t, queue_size_max) == 68);
static_assert(offsetof(gaspi_config_t, queue_num) == 72);
static_assert(offsetof(gaspi_config_t, group_max) == 76);
static_assert(offsetof(gaspi_config_t, segment_max) == 80);
static_assert(offsetof(gaspi_config_t, transfer_size_max) == 88);
static_assert(offsetof(gaspi_config_t, notification_num) == 96);
static_assert(offsetof(gaspi_config_t, passive_queue_size_max) == 100);
static_assert(offsetof(gaspi_config_t, passive_transfer_size_max) == 104);
static_assert(offsetof(gaspi_config_t, allreduce_buf_size) == 112);
static_assert(offsetof(gaspi_config_t, allreduce_elem_max) == 120);
static_assert(offsetof(gaspi_config_t, rw_list_elem_max) == 124);
static_assert(offsetof(gaspi_config_t, build_infrastructure) == 128);
static_assert(offsetof(gaspi_config_t, user_defined) == 136);
