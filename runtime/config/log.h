#pragma once

#include <string_view>

#include "runtime/base/rank.h"
#include "runtime/base/text.h"
#include "runtime/plugin/component.h"

// The process's log: whole lines on stderr, each with host and rank.
namespace gasket::log {

// One of the choices of GASPI_LOG_LEVEL.
void set_level(std::string_view name);
void set_rank(Rank rank);

bool enabled(LogLevel level);
void write(LogLevel level, std::string_view line);

template <LogLevel kLevel>
struct Writer {
  template <typename... Arguments>
  void operator()(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    if (enabled(kLevel)) write(kLevel, text(format, std::forward<Arguments>(arguments)...));
  }
};

inline constexpr Writer<LogLevel::debug> debug;
inline constexpr Writer<LogLevel::info> info;
inline constexpr Writer<LogLevel::warning> warning;
inline constexpr Writer<LogLevel::error> error;

}  // namespace gasket::log
