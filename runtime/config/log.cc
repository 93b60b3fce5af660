// Header-only, so that spdlog stays private and a program's own copy is not disturbed.
#define FMT_HEADER_ONLY
#define SPDLOG_FMT_EXTERNAL
#include "runtime/config/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "runtime/base/system.h"

namespace gasket::log {
namespace {

// The host name is inserted in a pattern, where % is special.
std::string pattern_for(const std::string& rank) {
  std::string host = host_name();
  std::erase(host, '%');
  return text("gasket [{}{}] %l: %v", host, rank);
}

spdlog::logger& logger() {
  // Never destroyed: programs call the library from their static destructors.
  static spdlog::logger& instance = []() -> spdlog::logger& {
    auto* made = new spdlog::logger("gasket", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern(pattern_for(""));
    made->set_level(spdlog::level::warn);
    return *made;
  }();
  return instance;
}

spdlog::level::level_enum to_spdlog(LogLevel level) {
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                  spdlog::level::err};
  return kLevels.at(std::size_t(level));
}

}  // namespace

void set_level(std::string_view name) {
  logger().set_level(spdlog::level::from_str(std::string(name)));
}

void set_rank(Rank rank) { logger().set_pattern(pattern_for(text(" rank {}", rank))); }

bool enabled(LogLevel level) { return logger().should_log(to_spdlog(level)); }

void write(LogLevel level, std::string_view line) {
  logger().log(to_spdlog(level), spdlog::string_view_t(line.data(), line.size()));
}

}  // namespace gasket::log
