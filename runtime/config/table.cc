#include "runtime/config/settings.h"

namespace gasket {
namespace {

constexpr Setting text_row(std::string_view name, std::string_view default_value,
                           std::string_view meaning) {
  return {name, Setting::Type::text, default_value, meaning};
}

constexpr Setting number_row(std::string_view name, std::string_view default_value,
                             std::int64_t min, std::int64_t max, std::string_view meaning) {
  return {name, Setting::Type::number, default_value, meaning, {}, min, max};
}

constexpr Setting choice_row(std::string_view name, std::string_view default_value,
                             std::string_view choices, std::string_view meaning) {
  return {name, Setting::Type::choice, default_value, meaning, choices};
}

constexpr Setting kTable[] = {
    text_row("GASPI_TRANSPORT", "",
             "One transport for all traffic, or shm and one for between hosts, as in shm,verbs. "
             "Unset: shm and the best network that every rank has."),
    text_row("GASPI_PLUGIN_PATH", "",
             "Folders, separated by colons, searched for plugins before the installed ones."),
    choice_row("GASPI_LOG_LEVEL", "warning", "debug,info,warning,error,off",
               "The least severe lines written to stderr."),
    text_row("GASPI_INTERFACE", "",
             "The interfaces or subnets for IP traffic between hosts, as in ib0,10.1.0.0/16. "
             "Unset: any that reaches the peer."),
    number_row("GASPI_FAILURE_TIMEOUT", "10", 2, 86400,
               "Seconds of silence after which a host counts as dead."),

    // Shared memory
    choice_row("GASPI_SHM_CROSS_MEMORY", "on", "on,off",
               "Whether shm reaches bound memory by cross-memory attach, where the kernel allows."),

    // libfabric
    text_row("GASPI_OFI_PROVIDER", "",
             "The libfabric provider. Unset: FI_PROVIDER, or else the fastest one present."),

    // InfiniBand and RoCE
    text_row("GASPI_IB_DEVICE", "",
             "The adapters to choose from, separated by commas. Unset: all, the nearest first."),
    number_row("GASPI_IB_PORT", "", 1, 255, "The adapter's port. Unset: an active one."),
    number_row("GASPI_IB_GID_INDEX", "", 0, 255,
               "The entry of the port's GID table. Unset: the best routable one."),
    choice_row("GASPI_IB_MTU", "", "256,512,1024,2048,4096",
               "The largest path MTU. Unset: the smaller of the two ports'."),
    number_row("GASPI_IB_PKEY", "", 1, 0xffff,
               "The partition key. Unset: the first of which the port is a full member."),
    number_row("GASPI_IB_SERVICE_LEVEL", "0", 0, 15, "The service level."),
    number_row("GASPI_IB_TRAFFIC_CLASS", "0", 0, 255,
               "The traffic class, which roce sets as the type of service."),

    // Launching
    text_row("GASPI_BOOTSTRAP", "",
             "The plugin by which a rank learns of its job. Unset: the one for its launcher."),
    text_row("GASPI_SSH", "ssh", "The command by which gaspi_run starts its agent on a host."),
    number_row("GASPI_LOGGER_PORT", "17825", 1, 65535,
               "The UDP port of gaspi_logger, to which gaspi_printf sends."),

    // Tracing; the layer reads these by itself
    text_row("GASPI_TRACE_DIR", "gaspi-trace", "The folder into which libgaspi_trace writes."),
    text_row("GASPI_TRACE_MODE", "events",
             "What libgaspi_trace records: events for every call, or summary for counters."),

    // Topology
    text_row("GASPI_MAPPER", "", "The plugin that places grids. Unset: the best proposal wins."),
    text_row("GASPI_TOPOLOGY_FILE", "", "A description of the network, for placing grids."),
};

}  // namespace

std::span<const Setting> settings_table() { return kTable; }

}  // namespace gasket
